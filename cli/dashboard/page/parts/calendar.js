// How much happened on each day, from the first day with anything to today.

import { h } from "../lib/dom.js";
import { addDays, count, DAY_MS, dayOf, parseDay, shortDate } from "../lib/format.js";

const FEWEST_WEEKS = 13;
const MOST_WEEKS = 53;

const learntOn = (day) => day.curated + day.candidates;
const amountOn = (day) => (day ? day.turns + learntOn(day) : 0);

function describe(days) {
  const sum = (of) => days.reduce((total, day) => total + of(day), 0);
  const parts = [
    [sum((day) => day.conversations), "conversation"],
    [sum((day) => day.turns), "turn"],
    [sum(learntOn), "memory", "memories"],
  ];
  return parts.flatMap((part) => (part[0] ? [count(...part)] : [])).join(", ") || "nothing";
}

/** `days` are those of GetCounts. It shows a year at most, which holds the day `chosen`. */
export function calendar(days, chosen, choose) {
  const known = new Map(days.map((day) => [day.day, day]));
  // By rank, so that one day with a large import does not wash out the others.
  const amounts = days.map(amountOn).sort((a, b) => a - b);
  const levelOf = (amount) => amount && Math.ceil((4 * (amounts.lastIndexOf(amount) + 1)) / amounts.length);
  const today = new Date();
  const isFarBack = chosen && parseDay(chosen) < addDays(today, -7 * (MOST_WEEKS - 1));
  const last = isFarBack ? addDays(parseDay(chosen), 180) : today;
  const spanned = days.length ? Math.ceil((last - parseDay(days[0].day)) / DAY_MS / 7) + 1 : 0;
  const weeks = Math.min(MOST_WEEKS, Math.max(FEWEST_WEEKS, spanned));
  const first = addDays(last, -((last.getDay() + 6) % 7) - 7 * (weeks - 1));
  const cells = [];
  for (let index = 0, date = first; date <= last; date = addDays(first, ++index)) {
    const day = dayOf(date);
    const [gridColumn, gridRow] = [Math.floor(index / 7) + 1, (index % 7) + 2];
    if (index % 7 === 0 && date.getDate() <= 7 && gridColumn < weeks) {
      const style = { gridColumn: `${gridColumn} / span 2`, gridRow: 1 };
      cells.push(h("span", { style }, date.toLocaleDateString([], { month: "short" })));
    }
    // The months and the date field are the keyboard's way to a day, so these are not 371 stops for Tab.
    cells.push(
      h("i", {
        style: { gridColumn, gridRow },
        title: `${shortDate(date)}: ${describe(known.has(day) ? [known.get(day)] : [])}`,
        "data-level": levelOf(amountOn(known.get(day))),
        "data-chosen": day === chosen,
        onclick: () => choose(day),
      }),
    );
  }
  const style = { gridTemplateColumns: `repeat(${weeks}, minmax(9px, 20px))` };
  return h("div.activity", h("div.calendar", { style, role: "img", "aria-label": "Activity on each day" }, cells));
}

/** A button for each month in which anything happened, the latest first. It chooses that month's last such day. */
export function months(days, chosen, choose) {
  const groups = [...Map.groupBy(days, ({ day }) => day.slice(0, 7))].reverse();
  return h(
    "div.months",
    groups.map(([month, all]) =>
      h(
        "button",
        {
          type: "button",
          "aria-pressed": String(chosen?.startsWith(month) ?? false),
          onclick: () => choose(all.at(-1).day),
        },
        h("b", parseDay(all[0].day).toLocaleDateString([], { month: "long", year: "numeric" })),
        h("span.muted", describe(all)),
      )
    ),
  );
}
