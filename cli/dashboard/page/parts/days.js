// Rows under the days that they belong to.

import { h } from "../lib/dom.js";
import { clock, parseTime } from "../lib/format.js";
import { time } from "./widgets.js";

/** `draw(row, when)` makes a row, given the element that shows its time of day. */
export function byDay(rows, timeOf, draw) {
  const days = Map.groupBy(rows, (row) => parseTime(timeOf(row))?.toLocaleDateString([], { dateStyle: "full" }));
  return [...days].map(([label, all]) =>
    h("section.day", h("h2", label ?? "Undated"), h("div.list", all.map((row) => draw(row, time(timeOf(row), clock))))),
  );
}
