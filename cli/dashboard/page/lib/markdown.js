// The Markdown that agents write, as elements. HTML in it stays text, and an image is only a link.

import { h } from "./dom.js";

const DEEPEST = 6;

const FENCE = /^(\s*)(`{3,}|~{3,})([^`]*)$/;
const HEADING = /^ {0,3}(#{1,6}) +(\S.*)$/;
const RULE = /^ {0,3}(?:-{3,}|\*{3,}|_{3,})\s*$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^( *)([-*+]|\d{1,9}[.)]) +(?=\S)/;
const TASK = /^\[([ xX])\] /;

// Every span is bounded, so that a long text with unclosed marks takes linear time. An underscore marks nothing,
// because here it is nearly always part of a name, such as __init__.py.
const SPAN = new RegExp(
  [
    /(?<!`)(?<ticks>`{1,3})(?<code>[^`\n][^\n]{0,500}?)(?<!`)\k<ticks>(?!`)/,
    /(?<image>!?)\[(?<label>[^[\]\n]{1,300})\]\((?<target>(?:[^\s()]|\([^\s()]{0,100}\)){1,1000})\)/,
    /(?<url>https?:\/\/[^\s<>`*"()[\]]{0,1000}[\w/=#-])/,
    /(?<![\w*/])\*\*(?<strong>[^\s*/][^\n]{0,500}?)(?<![\s/])\*\*/,
    /(?<![\w*/.])\*(?<emphasis>[^\s*/.][^*\n]{0,300})(?<![\s/])\*(?![\w*])/,
    /~~(?<struck>[^~\n]{1,300})~~/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);

/** A label can hide where a link leads, so the address is always in its title. */
function link(target, content, links) {
  const isSafe = links && /^https?:\/\//i.test(target) && URL.canParse(target);
  return isSafe
    ? h("a", { href: target, title: target, target: "_blank", rel: "noopener noreferrer" }, content)
    : h("span", { title: target }, content);
}

/** The spans of `text`. Without `links`, it can stand inside a link or a button. */
export function inline(text, { links = true, depth = 0 } = {}) {
  if (depth > DEEPEST) return [text];
  const within = (part, options) => inline(part, { links, depth: depth + 1, ...options });
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(SPAN)) {
    const { code, image, label, target, url, strong, emphasis, struck } = match.groups;
    parts.push(text.slice(end, match.index));
    end = match.index + match[0].length;
    if (code) parts.push(h("code", code));
    else if (label) parts.push(link(target, [image && "Image: ", within(label, { links: false })], links));
    else if (url) parts.push(link(url, url, links));
    else if (strong) parts.push(h("strong", within(strong)));
    else if (emphasis) parts.push(h("em", within(emphasis)));
    else parts.push(h("s", within(struck)));
  }
  return [...parts, text.slice(end)];
}

const indentOf = (line) => line.search(/[^ ]|$/);
const outdented = (line, most) => line.slice(Math.min(most, indentOf(line)));

/** The index of the first line from `start` on that `belongs` refuses. */
function endOf(lines, start, belongs) {
  let end = start;
  while (end < lines.length && belongs(lines[end], end)) end++;
  return end;
}

// Each of these gives the block that starts at a line and the index of the line after it, or else nothing.

function fenced(lines, at) {
  const [, indent, marks, info] = lines[at].match(FENCE) ?? [];
  if (!marks) return null;
  const end = endOf(lines, at + 1, (line) => !(line.trim().startsWith(marks) && /^[`~]+$/.test(line.trim())));
  const code = lines.slice(at + 1, end).map((line) => outdented(line, indent.length));
  // A language's name says little, but anything else, such as a path, is kept.
  const caption = !/^\s*[\w+#-]*\s*$/.test(info) && h("span.muted", `${info.trim()}\n`);
  return [h("pre", caption, h("code", code.join("\n"))), end + 1];
}

function title(lines, at) {
  const [, marks, text] = lines[at].match(HEADING) ?? [];
  return marks && [h(marks.length < 3 ? "h3" : "h4", inline(text)), at + 1];
}

const rule = (lines, at) => RULE.test(lines[at]) && [h("hr"), at + 1];

function quotation(lines, at, depth) {
  const end = endOf(lines, at, (line) => QUOTE.test(line));
  const quoted = lines.slice(at, end).map((line) => line.replace(QUOTE, ""));
  return end > at && [h("blockquote", blocks(quoted, depth + 1)), end];
}

function list(lines, at, depth) {
  const [, indent, marker] = lines[at].match(ITEM) ?? [];
  if (!marker) return null;
  const isNumbered = (mark) => /\d/.test(mark);
  const items = [];
  let start = at;
  for (let match; (match = lines[start]?.match(ITEM)) && isNumbered(match[2]) === isNumbered(marker); ) {
    const end = endOf(lines, start + 1, (line) => !line.trim() || indentOf(line) > indent.length + 1);
    const first = lines[start].slice(match[0].length);
    const box = first.match(TASK);
    const rest = lines.slice(start + 1, end).map((line) => outdented(line, match[0].length));
    const opening = box ? `${box[1] === " " ? "☐" : "☑"} ${first.slice(box[0].length)}` : first;
    const value = isNumbered(marker) && Number.parseInt(match[2]);
    items.push(h("li", { value }, blocks([opening, ...rest], depth + 1)));
    start = end;
  }
  return [h(isNumbered(marker) ? "ol" : "ul", items), start];
}

const startsTable = (lines, at) =>
  lines[at].includes("|") && /^[ |:-]+$/.test(lines[at + 1] ?? "") && /-.?.?\||\|.?.?-/.test(lines[at + 1]);

function table(lines, at) {
  if (!startsTable(lines, at)) return null;
  const end = endOf(lines, at + 2, (line) => line.includes("|"));
  const row = (cell, line) => {
    const texts = line.trim().replace(/^\||(?<!\\)\|$/g, "").split(/(?<!\\)\|/);
    return h("tr", texts.map((text) => h(cell, inline(text.trim().replaceAll("\\|", "|")))));
  };
  const body = lines.slice(at + 2, end).map((line) => row("td", line));
  return [h("div.scrolls", h("table", h("thead", row("th", lines[at])), h("tbody", body))), end];
}

function paragraph(lines, at) {
  const interrupts = (line, index) =>
    [FENCE, HEADING, RULE, QUOTE, ITEM].some((start) => start.test(line)) || startsTable(lines, index);
  const end = endOf(lines, at + 1, (line, index) => line.trim() && !interrupts(line, index));
  return [h("p", { dir: "auto" }, inline(lines.slice(at, end).join("\n"))), end];
}

function blocks(lines, depth) {
  if (depth > DEEPEST) return [h("p", lines.join("\n"))];
  const elements = [];
  for (let at = 0; (at = endOf(lines, at, (line) => !line.trim())) < lines.length; ) {
    let block;
    [fenced, title, rule, quotation, list, table, paragraph].some((read) => (block = read(lines, at, depth)));
    elements.push(block[0]);
    at = block[1];
  }
  return elements;
}

export const markdown = (text) => h("div.markdown", blocks(text.split(/\r\n?|\n/), 0));
