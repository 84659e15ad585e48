// A year of activity, and what was stored, day by day.

import { h } from "../lib/dom.js";
import { addDays, count, dayOf, endOfDay, parseDay, parseTime, shortDate } from "../lib/format.js";
import { params, scope, setParams } from "../lib/route.js";
import { getCounts } from "../lib/summaries.js";
import { paged, Pager } from "../parts/paging.js";
import { recordRow } from "../parts/records.js";
import { button, empty, heading, live, select, time } from "../parts/widgets.js";

const WEEKS = 53;
const SHOWN = [
  ["", "Curated memories"],
  ["all", "With turns and candidates"],
];

const amountOn = (day) => day.curated + (params().tier ? day.candidates + day.turns : 0);

/** The calendar ends today, or half a year after the chosen day if that is further back. */
function calendar(days, choose) {
  const amounts = new Map(days.map((day) => [day.day, amountOn(day)]));
  const most = Math.max(1, ...amounts.values());
  const chosen = params().until;
  const today = new Date();
  const last = chosen && parseDay(chosen) < addDays(today, -7 * (WEEKS - 1)) ? addDays(parseDay(chosen), 180) : today;
  const first = addDays(last, -((last.getDay() + 6) % 7) - 7 * (WEEKS - 1));
  const cells = [];
  for (let index = 0, date = first; date <= last; date = addDays(first, ++index)) {
    const day = dayOf(date);
    const amount = amounts.get(day) ?? 0;
    const [gridColumn, gridRow] = [Math.floor(index / 7) + 1, (index % 7) + 2];
    if (index % 7 === 0 && date.getDate() <= 7 && gridColumn < WEEKS - 1) {
      cells.push(
        h(
          "span",
          { style: { gridColumn: `${gridColumn} / span 3`, gridRow: 1 } },
          date.toLocaleDateString([], { month: "short" }),
        ),
      );
    }
    // The date field is the keyboard's way to a day, so these are not 371 stops for Tab.
    cells.push(
      h("i", {
        style: { gridColumn, gridRow },
        title: `${shortDate(date)}: ${count(amount, "memory", "memories")}`,
        "data-level": Math.ceil(4 * Math.sqrt(amount / most)),
        "data-chosen": day === chosen,
        onclick: () => choose(day),
      }),
    );
  }
  return h("div.calendar", { role: "img", "aria-label": "Memories stored on each day of a year" }, cells);
}

function byDay(rows) {
  const clock = (at) => at.toLocaleTimeString([], { timeStyle: "short" });
  const days = new Map();
  for (const row of rows) {
    const at = parseTime(row.created_at);
    const label = at ? at.toLocaleDateString([], { dateStyle: "full" }) : "Undated";
    days.set(label, [...(days.get(label) ?? []), recordRow(row, { when: time(row.created_at, clock) })]);
  }
  return [...days].map(([label, list]) => h("section.day", h("h2", label), h("div.list", list)));
}

export function timeline(lifetime) {
  let pager;
  const apply = (values) => {
    setParams(values);
    if (until.value !== (params().until ?? "")) until.value = params().until ?? "";
    activity.reload();
    entries.reload();
  };
  const until = h("input", {
    type: "date",
    "aria-label": "Go to a day",
    value: params().until,
    onchange: () => apply({ until: until.value || null }),
  });
  const activity = live("div.card.activity", lifetime, async () =>
    calendar((await getCounts()).days, (day) => apply({ until: day })),
  );
  const entries = live("div", lifetime, async (signal) => {
    const { until: day, tier } = params();
    pager = await Pager.open("ListMemories", { ...scope(), tier, before: day && endOfDay(day) }, signal, pager);
    if (pager.rows.length) return paged(pager, byDay, { label: "Show earlier" });
    return empty(
      "timeline",
      day ? "Nothing had been stored by then" : "No history yet",
      "Each memory appears here on the day that it was stored.",
    );
  });
  return [
    heading(
      "Timeline",
      "What was learnt, day by day.",
      select("What to show", SHOWN, params().tier ?? "", (tier) => apply({ tier: tier || null })),
      until,
      button("Today", () => apply({ until: null })),
    ),
    activity,
    entries,
  ];
}
