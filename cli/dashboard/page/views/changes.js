// The runs that can still be undone.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, words } from "../lib/format.js";
import { agent } from "../lib/route.js";
import { undo } from "../parts/changes.js";
import { button, empty, heading, live, time } from "../parts/widgets.js";

const runRow = ({ run, reason, started_at: at, removed, rewritten }) =>
  h(
    "article.row",
    { tabindex: 0, "data-row": true },
    h(
      "div.body",
      h("p.text", words(reason)),
      h(
        "div.meta",
        h("code", `run ${run}`),
        rewritten > 0 && h("span", `${count(rewritten, "record")} changed`),
        removed > 0 && h("span", `${removed} removed`),
        time(at),
      ),
    ),
    reason === "guard"
      ? h("span.meta", "At a terminal:", h("code", `remora undo ${run}`))
      : button("Undo", () => undo(run), { symbol: "undo" }),
  );

export const changes = (lifetime) => [
  heading("Changes", "Edits, upkeep and repairs that can be taken back, newest first."),
  live("div", lifetime, async (signal) => {
    const { runs } = await call("ListUndoRuns", agent(), signal);
    return runs.length
      ? h("div.list", runs.map(runRow))
      : empty(
          "undo",
          "Nothing to undo",
          "What you edit, supersede or delete here is listed, and so is what upkeep changes.",
        );
  }),
];
