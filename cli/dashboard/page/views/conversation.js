// One conversation: its turns and work in order, where it stopped, and what it was injected with.

import { call } from "../lib/api.js";
import { CSS } from "../lib/browser.js";
import { h } from "../lib/dom.js";
import { clock, count, dateAndTime, dayOf, parseTime, projectName } from "../lib/format.js";
import { markdown } from "../lib/markdown.js";
import { agent, commandLine, linkTo, params, setParams } from "../lib/route.js";
import { erase } from "../parts/changes.js";
import { branchLabel, linesOf, listParams, oneLine, titleOf } from "../parts/conversation_rows.js";
import { injectionList } from "../parts/injections.js";
import { paged, Pager } from "../parts/paging.js";
import { badge, button, command, heading, live, section, time } from "../parts/widgets.js";

const SPEAKERS = { user: "You", pasted: "You, with pasted text", script: "A script", agent: "Agent" };
const FOLDED_FROM = 1500; // Characters.
const FILES_SHOWN = 8;

const refButton = (ref) =>
  h("button.link", { type: "button", "data-row": true, "data-ref": ref, onclick: () => setParams({ ref }) }, ref);

/** A long turn is stored in pieces, and a piece may end inside a list or a block of code. */
function wholeTurns(rows) {
  const turns = [];
  for (const row of rows) {
    if (row.continues && turns.length) turns.at(-1).push(row);
    else turns.push([row]);
  }
  return turns;
}

function folded(content) {
  const unfold = () => {
    content.classList.remove("folded");
    more.remove();
  };
  const more = h("button.link.unfold", { type: "button", onclick: unfold }, "Show it all");
  content.classList.add("folded");
  return [content, more];
}

function turn(pieces, when) {
  const { speaker } = pieces[0];
  const text = pieces.map((piece) => piece.text).join("\n");
  const isFolded = text.length > FOLDED_FROM && !pieces.some(({ ref }) => ref === params().at);
  return h(
    speaker === "agent" ? "article.turn" : "article.turn.mine",
    h(
      "div.meta",
      h("b", SPEAKERS[speaker] ?? speaker),
      when,
      pieces.some((piece) => piece.outdated) && badge("Outdated", "outline"),
      pieces.map(({ ref }) => refButton(ref)),
    ),
    h("div.bubble", isFolded ? folded(markdown(text)) : markdown(text)),
  );
}

/** Each line of a row of work has a label, such as "Ran" or "Error". Those that a fix has `shown` are left out. */
function work({ ref, speaker, text }, shown) {
  const lines = text.split("\n").filter((line) => speaker === "fix" || ref === params().at || !shown.includes(line));
  if (!lines.length) return null;
  const step = (line) => {
    const [, label = "", rest = line] = line.match(/^(Ran|Tried|Failed|Error|Edited|Committed|To do): (.*)$/s) ?? [];
    return h("li", { "data-step": label }, h("span", label), h(label === "To do" || !label ? "span" : "code", rest));
  };
  return h(
    "article.work",
    h("div.meta", speaker === "fix" ? badge("A failure, and its fix", "good") : h("b", "Work"), refButton(ref)),
    h("ul.steps", lines.map(step)),
  );
}

function transcript(rows) {
  let day;
  let fixed = [];
  return wholeTurns(rows).map((pieces) => {
    const { speaker, text } = pieces[0];
    if (speaker === "fix") fixed.push(...text.split("\n"));
    if (["work", "fix"].includes(speaker)) return work(pieces[0], fixed);
    fixed = [];
    const before = day;
    day = dayOf(parseTime(pieces[0].time) ?? new Date(0));
    return turn(pieces, time(pieces[0].time, day === before ? clock : dateAndTime));
  });
}

function particulars(summary) {
  const items = (selector, texts) => h("ul.plain", texts.map((text) => h("li", h(selector, { dir: "auto" }, text))));
  const part = (title, texts, draw) => texts.length > 0 && section(title, null, draw(texts));
  const paths = (all) => items("code", all.map((path) => path.split(/(?<=\/)/).map((name) => [name, h("wbr")])));
  const files = (all) => [
    paths(all.slice(0, FILES_SHOWN)),
    all.length > FILES_SHOWN &&
      h("details", h("summary", `${all.length - FILES_SHOWN} more`), paths(all.slice(FILES_SHOWN))),
  ];
  return [
    part("Still to do", linesOf(summary, "To do"), (all) => h("div.to-dos", all.map((item) => h("span", item)))),
    part("Left failing", linesOf(summary, "Failing"), (all) => items("code", all)),
    part("Commits", linesOf(summary, "Commit"), (all) => items("span", all)),
    part("Files edited", summary.files, files),
    summary.ref && section("Go on with it", null, command(commandLine(`conversations ${summary.ref} --resume`))),
  ];
}

/** Reads as far as the row that a search found. A conversation can be injected before any of it is captured. */
async function readTurns(request, signal, earlier) {
  try {
    const pager = await Pager.open("ReadConversation", request, signal, earlier);
    const { at } = params();
    while (at?.startsWith("mem:") && pager.more && !pager.rows.some(({ ref }) => ref === at)) await pager.next(signal);
    return pager;
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

export function conversation(lifetime) {
  let turns;
  const { conversation: id, at } = params();
  const reveal = () => {
    const found = at && view.querySelector(`[data-ref="${CSS.escape(at)}"]`)?.closest("article");
    found?.classList.add("found");
    found?.scrollIntoView();
  };
  const view = live("div", lifetime, async (signal) => {
    const request = { ...agent(), conversation: id };
    const isFirst = turns === undefined;
    const [read, { injections }] = await Promise.all([
      readTurns(request, signal, turns),
      call("ListInjections", request, signal),
    ]);
    turns = read;
    if (isFirst) setTimeout(reveal);
    const summary = turns?.page.summary;
    return [
      h("a.back", { href: linkTo("conversations", listParams()) }, "← Conversations"),
      heading(
        summary ? oneLine(titleOf(summary)) : "Conversation",
        summary
          ? h(
              "span.meta",
              branchLabel(summary.branch),
              summary.project_id && h("span", projectName(summary.project_id)),
              h("span", summary.editor),
              time(summary.start_time, dateAndTime),
            )
          : id,
        button("Erase for good…", () => erase({ conversation: id }), { style: "danger", disabled: !turns }),
      ),
      h(
        "div.columns.transcript",
        h(
          "div",
          turns?.rows.length
            ? paged(turns, transcript, { label: "Read on" })
            : h("p.muted", "No turn has been captured. They arrive when the agent stops or the conversation ends."),
        ),
        h(
          "div.particulars",
          summary && particulars(summary),
          section(
            "Injected",
            injections.length
              ? `${count(injections.length, "item")} put before the model.`
              : "Nothing was injected into this conversation.",
            injectionList(injections),
          ),
        ),
      ),
    ];
  });
  return view;
}
