// What needs the user's judgement: candidates, and pairs of memories that clash or repeat.

import { call } from "../lib/api.js";
import { document } from "../lib/browser.js";
import { h } from "../lib/dom.js";
import { count, idOf, projectName } from "../lib/format.js";
import { agent, scope } from "../lib/route.js";
import { getUpkeepPlan } from "../lib/summaries.js";
import { change, consolidate } from "../parts/changes.js";
import { openEditor } from "../parts/editor.js";
import { paged, Pager } from "../parts/paging.js";
import { kindBadge, opener, refOf, whenLine } from "../parts/records.js";
import { toastError } from "../parts/toast.js";
import { badge, button, empty, heading, live, section, time } from "../parts/widgets.js";

const PLANS = {
  recurred: "Promote: you keep saying it",
  confirmed: "Promote: you confirmed it",
  expired: "Retire: expired",
  stale: "Retire: stale",
  duplicate: "Retire: a duplicate",
};

async function reword(ref, row) {
  const { items } = await call("GetContents", { ...agent(), refs: [ref] });
  return openEditor("accept", { ...row, ...items[0], ref });
}

function candidate(row, decide) {
  const ref = refOf(row);
  return h(
    "article.row.candidate",
    { tabindex: 0, "data-row": true },
    h(
      "div.body",
      h("p.text", { dir: "auto" }, row.content),
      whenLine(row),
      h("div.meta", kindBadge(row), h("span", projectName(row.project_id)), time(row.timestamp)),
    ),
    h(
      "div.actions",
      button("Accept", () => decide("Accepted", "accept", ref), { symbol: "check", key: "a" }),
      button("Reword", () => reword(ref, row).catch(toastError), { style: "quiet" }),
      button("Reject", () => decide("Rejected", "retire", ref), { style: "quiet", key: "r w" }),
    ),
  );
}

/** `text`, with the words that `other` lacks marked. */
function contrasted(text, other) {
  const split = (whole) => whole.split(/([\p{L}\p{N}_]+)/u);
  const shared = new Set(split(other.toLowerCase()));
  return split(text).map((part, index) => (index % 2 && !shared.has(part.toLowerCase()) ? h("mark", part) : part));
}

function pair({ reason, older, newer }) {
  const side = (label, item, other) =>
    opener(
      "button.side",
      item.ref,
      h("span.meta", h("b", label), h("code", item.ref)),
      h("span.text", { dir: "auto" }, contrasted(item.content, other.content)),
    );
  const keep = (kept, dropped) => () => change("Superseded", "supersede", dropped.ref, { other_id: idOf(kept.ref) });
  return h(
    "article.card.pair",
    h("div.meta", reason === "contradiction" ? badge("Likely contradiction", "warning") : badge("Near-duplicate")),
    h("div.sides", side("Older", older, newer), side("Newer", newer, older)),
    h(
      "div.actions",
      button("Keep the newer", keep(newer, older), { symbol: "check" }),
      button("Keep the older", keep(older, newer), { style: "quiet" }),
      button("Keep both", () => change("Kept both", "keep_both", older.ref, { other_id: idOf(newer.ref) }), {
        style: "quiet",
      }),
    ),
  );
}

function upkeep({ promoted, retired }) {
  const items = [...promoted, ...retired];
  const row = ({ ref, content, reason }) =>
    opener("button.row", ref, h("span.body", h("span.text", content), h("span.meta", PLANS[reason] ?? reason)));
  return (
    items.length > 0 &&
    section(
      "Due for upkeep",
      "The service does this by itself when it is idle. It can be undone.",
      h("div.list", items.map(row)),
      h("div.more", button("Do it now", consolidate)),
    )
  );
}

export function review(lifetime) {
  let pager;
  let place = -1; // Of the candidate that was just decided, so that the keyboard goes on to the next.
  const rows = () => [...candidates.querySelectorAll(".candidate")];
  const decide = (...decision) => {
    place = rows().findIndex((row) => row.contains(document.activeElement));
    return change(...decision);
  };
  const candidates = live("div", lifetime, async (signal) => {
    pager = await Pager.open("ListMemories", { ...scope(), tier: "candidate" }, signal, pager);
    setTimeout(() => {
      if (place >= 0) (rows()[place] ?? rows().at(-1))?.focus({ preventScroll: true });
      place = -1;
    });
    return section(
      "Candidates",
      "What Remora has learnt from your own words. Agents are given these already, marked “said once”. Accept one to keep it for good, or reject it to stop that.",
      pager.rows.length
        ? paged(pager, (all) =>
            h(
              "div.list",
              all.map((row) => candidate(row, decide)),
            ),
          )
        : h(
            "div.card",
            empty(
              "check",
              "There are no candidates",
              "Tell an agent “never edit vendor/” or “I prefer short answers”, and it turns up here.",
            ),
          ),
    );
  });
  const pairs = live("div", lifetime, async () => {
    const plan = await getUpkeepPlan();
    return [
      section(
        "Contradictions and near-duplicates",
        "From every project. The one that you do not keep is superseded, and stays in the history.",
        plan.review.length
          ? plan.review.map(pair)
          : h(
              "div.card",
              empty("check", "Nothing clashes", "Memories that disagree, or say the same twice, turn up here."),
            ),
        plan.omitted && h("p.muted", `${count(plan.omitted, "more pair")} will follow these.`),
      ),
      upkeep(plan),
    ];
  });
  return [heading("Review", "What Remora has learnt by itself, and what it will not decide for you."), candidates, pairs];
}
