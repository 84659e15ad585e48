// What the hooks put before the model.

import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { opener } from "./records.js";
import { time } from "./widgets.js";

const EVENTS = {
  briefing: "In the briefing",
  prompt: "With a prompt",
  edit: "Before an edit or a command",
  failure: "After a failure",
  fork: "Before the fork",
};

/** `injections` are one conversation's, oldest first. Those of one moment stand together. */
export function injectionList(injections) {
  const moments = Map.groupBy(injections, ({ at, event }) => `${at} ${event}`);
  return h(
    "ol.history",
    [...moments.values()].map((rows) =>
      h(
        "li.now",
        h(
          "div.meta",
          h("b", EVENTS[rows[0].event] ?? rows[0].event),
          h("span", count(rows.length, "item")),
          time(rows[0].at),
        ),
        rows.map(({ ref, content }) =>
          opener("button.quote", ref, h("code", ref), h("span", content || "Since erased")),
        ),
      ),
    ),
  );
}
