// Injected tokens, by the moment at which they were given.

import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";

const MOMENTS = [
  ["briefing", "In briefings"],
  ["prompt", "With prompts"],
  ["edit", "Before edits and commands"],
  ["failure", "After failures"],
];

export function costBar(tokens) {
  const share = ([name]) =>
    h("i", { "data-series": name, style: { width: `${(100 * tokens[name]) / (tokens.total || 1)}%` } });
  const entry = ([name, label]) => h("span", h("i", { "data-series": name }), label, h("b", number(tokens[name])));
  return h(
    "figure.card.costs",
    h("figcaption", h("h2", "What memory cost, in tokens"), h("div.legend", MOMENTS.map(entry))),
    h("div.meter", MOMENTS.map(share)),
  );
}
