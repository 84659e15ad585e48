// The keyboard. A button gets a shortcut by having `data-key`, so a key works exactly when its button does.

import { CSS, document } from "../lib/browser.js";
import { h } from "../lib/dom.js";
import { linkTo, params } from "../lib/route.js";
import { markWrong } from "./changes.js";
import { openDialog } from "./dialog.js";
import { openEditor } from "./editor.js";
import { closePanel } from "./panel.js";

const GENERAL = [
  ["/", "Search"],
  ["j k", "Next and previous row"],
  ["Enter", "Open the row"],
  ["Esc", "Close, or leave the field"],
  ["n", "New memory"],
  ["w", "Wrong: never inject this again"],
  ["z", "Undo the change just made"],
  ["t", "Light or dark"],
  ["?", "This list"],
];
const ON_A_MEMORY = [
  ["e", "Edit"],
  ["s", "Supersede"],
  ["p", "Pin"],
  ["l", "Lock"],
  ["d", "Delete"],
  ["Ctrl Enter", "Save the form"],
];
const IN_REVIEW = [
  ["a", "Accept, or confirm"],
  ["r", "Reject, delete or resolve"],
];

export function showShortcuts(views) {
  const group = (title, keys) =>
    h(
      "div",
      h("h3", title),
      keys.map(([combination, meaning]) =>
        h(
          "p",
          h("span", meaning),
          h(
            "span",
            combination.split(" ").map((key) => h("kbd", key)),
          ),
        ),
      ),
    );
  openDialog(
    "Keyboard shortcuts",
    h(
      "div.shortcuts",
      group("Anywhere", GENERAL),
      group(
        "Go to",
        views.map((view) => [`g ${view.key}`, view.title]),
      ),
      group("On an open memory", ON_A_MEMORY),
      group("On a row in Review", IN_REVIEW),
    ),
  );
}

function move(step) {
  const rows = [...document.querySelectorAll("main [data-row]")];
  let from = rows.findLastIndex((row) => row.contains(document.activeElement));
  if (from < 0) from = rows.findIndex((row) => row.ariaCurrent);
  const next = rows[Math.max(0, from + step)];
  if (!next) return document.querySelector("main .more:not([hidden]) button")?.focus();
  next.focus();
  if (params().ref && next.dataset.ref) next.click();
}

function search() {
  const box = document.querySelector("main input[type=search]");
  if (box) box.select();
  else location.assign(linkTo("memories"));
}

/** Presses the button for `key`: the one in the focused row, or else one that is in no row. */
function press(key) {
  const selector = `[data-key~="${CSS.escape(key)}"]`;
  const target =
    document.activeElement.closest("[data-row]")?.querySelector(selector) ??
    [...document.querySelectorAll(selector)].find((candidate) => !candidate.closest("[data-row]"));
  return target && (() => target.click());
}

/** For the row that has the focus, if no button does it. */
function markRowWrong() {
  const ref = document.activeElement.closest("[data-row]")?.dataset.ref;
  return ref && (() => markWrong(ref));
}

function actionInField({ key, target }) {
  if (key === "Escape") return () => document.getElementById("view").focus({ preventScroll: true });
  return key === "ArrowDown" && target.type === "search" && (() => document.querySelector("main [data-row]")?.focus());
}

function actionOutsideFields({ key, target, repeat }) {
  const arrows = target.matches("[data-row]") && { ArrowDown: () => move(1), ArrowUp: () => move(-1) };
  const actions = {
    "/": search,
    j: () => move(1),
    k: () => move(-1),
    n: () => openEditor("add"),
    Escape: closePanel,
    ...arrows,
  };
  return actions[key] ?? (!repeat && (press(key) ?? (key === "w" && markRowWrong())));
}

export function listenForKeys(views) {
  let previous;
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]"))
      return;
    const typing = event.target.matches("input, textarea, select");
    const going = !typing && previous === "g";
    const view = going && views.find(({ key }) => key === event.key);
    previous = typing || going ? null : event.key;
    const action = going
      ? view && (() => location.assign(linkTo(view.name)))
      : (typing ? actionInField : actionOutsideFields)(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
