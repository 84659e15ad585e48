// The small pieces that every view uses.

import { CSS, document } from "../lib/browser.js";
import { fill, h } from "../lib/dom.js";
import { ago, dateAndTime, parseTime } from "../lib/format.js";
import { icon } from "./icons.js";

/** A button that ignores presses until `action` has finished. `key` is its shortcut (shortcuts.js). */
export function button(label, action, { symbol, style, key, disabled, title, bare } = {}) {
  let busy = false;
  const onclick = async () => {
    if (busy) return;
    busy = true;
    try {
      await action();
    } finally {
      busy = false;
    }
  };
  return h(
    ["button.button", style, bare && "bare"].filter(Boolean).join("."),
    {
      type: "button",
      onclick,
      disabled,
      "data-key": key,
      "aria-keyshortcuts": key,
      "aria-label": bare && label,
      title: title ?? (key ? `${label} (${key})` : bare && label),
    },
    symbol && icon(symbol),
    !bare && label,
  );
}

export const field = (label, control) => h("label.field", h("span", label), control);

/** `options` are pairs of a value and its label. */
export function select(label, options, value, onchange) {
  const choices = options.map(([option, text]) => h("option", { value: option, selected: option === value }, text));
  return h("select", { "aria-label": label, onchange: onchange && ((event) => onchange(event.target.value)) }, choices);
}

/** The large box, and its input. */
export function searchBox(label, placeholder, attributes) {
  const input = h("input", {
    type: "search",
    placeholder,
    "aria-label": label,
    autocomplete: "off",
    spellcheck: "false",
    ...attributes,
  });
  return [h("div.search", icon("search"), input, h("kbd", "/")), input];
}

export const badge = (text, tone = "plain") => h("span.badge", { "data-tone": tone }, text);

export function time(text, format = ago) {
  const parsed = parseTime(text);
  return parsed && h("time", { datetime: parsed.toISOString(), title: dateAndTime(parsed) }, format(parsed));
}

export const heading = (title, explanation, ...actions) =>
  h("header.heading", h("div", h("h1", title), h("p", explanation)), h("div.actions", actions));

export const section = (title, explanation, ...content) =>
  h("section.section", h("h2", title), explanation && h("p.muted", explanation), content);

export const notice = (text) => h("p.notice", icon("alert"), h("span", text));

export const empty = (symbol, title, ...advice) =>
  h(
    "div.empty",
    h("div.emblem", icon(symbol)),
    h("h2", title),
    advice.map((part) => (part?.nodeType ? part : part && h("p", part))),
  );

export const spinner = () => h("div.loading", { "aria-label": "Loading", role: "progressbar" });

export const command = (text) => h("pre.command", text);

export const failure = (error, retry) =>
  h(
    "div.failure",
    { role: "alert" },
    empty("alert", "That could not be loaded", error.message, button("Try again", retry)),
  );

export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

/**
 * An element that shows what `render(signal)` makes, and has `reload()`. It keeps its old content while it loads,
 * drops a load that has been overtaken, shows failures, and, if `follows`, reloads when the store changes.
 */
export function live(selector, lifetime, render, { follows = true } = {}) {
  const element = h(selector, spinner());
  let current;
  element.reload = async () => {
    current?.abort();
    const { signal } = (current = new AbortController());
    element.setAttribute("aria-busy", "true");
    const content = await render(signal).catch((error) => failure(error, element.reload));
    if (signal.aborted) return;
    const focused = element.contains(document.activeElement) && document.activeElement.dataset.ref;
    fill(element, content).removeAttribute("aria-busy");
    if (focused) element.querySelector(`[data-ref="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
    dispatchEvent(new Event("rendered"));
  };
  lifetime.addEventListener("abort", () => current.abort());
  if (follows) addEventListener("storechange", element.reload, { signal: lifetime });
  element.reload();
  return element;
}
