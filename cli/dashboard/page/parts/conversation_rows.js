// A captured conversation, as a row in a list.

import { h } from "../lib/dom.js";
import { count, projectName } from "../lib/format.js";
import { inline } from "../lib/markdown.js";
import { currentView, linkTo, params } from "../lib/route.js";
import { icon } from "./icons.js";
import { highlighted } from "./records.js";
import { badge, time } from "./widgets.js";

/** The texts of the summary's lines that have one of `labels`. */
export const linesOf = (summary, ...labels) =>
  summary.lines.filter(({ label }) => labels.includes(label)).map(({ text }) => text);

// A digest puts a text on one line, where the marks of its headings and fences mean nothing.
export const oneLine = (text) =>
  inline(text.replace(/(?<=^| )#{1,4} /g, "").replace(/```\w* ([^`]+) ```/g, "`$1`"), { links: false });

// Nor can a table be read there.
const beforeTable = (text) => text.replace(/(?<=[.:*]) \| [^|]+ \| .*/, " …");

// An excerpt may start or end inside a span, so its marks cannot be paired.
const withoutMarks = (text) => text.replace(/`+|(?<![\w/])\*\*(?=[\w`])|(?<=[^\s/])\*\*(?![\w/])/g, "");

/** The list's search and filters. They go along to a conversation, so that the way back finds the same list. */
export function listParams() {
  const { q, since, until, branch } = params();
  return currentView() === "conversations" ? { q, since, until, branch } : {};
}

export const titleOf = (summary) => summary.title || linesOf(summary, "Request", "Script")[0] || "Conversation";

export const branchLabel = (branch) => branch && h("span.branch", icon("branch"), branch);

/** With `toDos`, those that it left open are listed. */
export function conversationRow(summary, { query, when, toDos } = {}) {
  const { conversation, branch, editor, files, match, project_id: project } = summary;
  const [outcome] = linesOf(summary, "Outcome", "Last outcome");
  const open = linesOf(summary, "To do");
  const commits = linesOf(summary, "Commit");
  return h(
    "a.row.conversation",
    { href: linkTo("conversations", { ...listParams(), conversation, at: match?.ref || null }), "data-row": true },
    h(
      "span.body",
      h("b.text", { dir: "auto" }, oneLine(titleOf(summary))),
      match?.excerpt
        ? h("span.text.muted", { dir: "auto" }, highlighted(withoutMarks(match.excerpt), query))
        : outcome && h("span.text.muted", { dir: "auto" }, oneLine(beforeTable(outcome))),
      toDos && open.length > 0 && h("span.to-dos", open.map((item) => h("span", { dir: "auto" }, item))),
      h(
        "span.meta",
        linesOf(summary, "Failing").length > 0 && badge("Left failing", "bad"),
        !toDos && open.length > 0 && badge(`${open.length} to do`, "thread"),
        branchLabel(branch),
        commits.length > 0 && h("span", { title: commits.join("\n") }, "Committed"),
        files.length > 0 && h("span", { title: files.join("\n") }, count(files.length, "file")),
        project && params().project === undefined && h("span", { title: project }, projectName(project)),
        editor && h("span", editor),
        when ?? time(summary.end_time),
      ),
    ),
  );
}
