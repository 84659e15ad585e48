// Activity over the months, and each day's conversations with what was learnt.

import { h } from "../lib/dom.js";
import { endOfDay, parseTime } from "../lib/format.js";
import { params, scope, setParams } from "../lib/route.js";
import { getCounts } from "../lib/summaries.js";
import { calendar, months } from "../parts/calendar.js";
import { conversationRow } from "../parts/conversation_rows.js";
import { byDay } from "../parts/days.js";
import { MergedPager, paged, Pager } from "../parts/paging.js";
import { recordRow } from "../parts/records.js";
import { button, empty, heading, live, select } from "../parts/widgets.js";

const SHOWN = [
  ["", "Everything"],
  ["conversations", "Conversations"],
  ["memories", "What was learnt"],
];

const timeOf = (row) => row.end_time ?? row.created_at;
const entry = (row, when) => (row.lines ? conversationRow(row, { when }) : recordRow(row, { when }));

function lists() {
  const { until: day, only } = params();
  const end = day && endOfDay(day);
  const talks = [["ListConversations", { ...scope(), until: end }]];
  const learnt = [
    ["ListMemories", { ...scope(), before: end }],
    ["ListMemories", { ...scope(), before: end, tier: "candidate", status: "current" }],
  ];
  return { conversations: talks, memories: learnt }[only] ?? [...talks, ...learnt];
}

export function timeline(lifetime) {
  let pagers = [];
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
  const activity = live("div.card.history-map", lifetime, async () => {
    const { days } = await getCounts();
    return [calendar, months].map((draw) => draw(days, params().until, (day) => apply({ until: day })));
  });
  const entries = live("div", lifetime, async (signal) => {
    pagers = await Promise.all(lists().map((list, index) => Pager.open(...list, signal, pagers[index])));
    const merged = new MergedPager(pagers, (row) => parseTime(timeOf(row)));
    if (merged.rows.length) return paged(merged, (rows) => byDay(rows, timeOf, entry), { label: "Show earlier" });
    return empty(
      "timeline",
      params().until ? "Nothing had happened by then" : "No history yet",
      "Conversations and memories appear here, each on its day.",
    );
  });
  return [
    heading(
      "Timeline",
      "What you worked on, and what was learnt, day by day.",
      select("What to show", SHOWN, params().only ?? "", (only) => apply({ only: only || null })),
      until,
      button("Today", () => apply({ until: null })),
    ),
    activity,
    entries,
  ];
}
