// Captured conversations, searched and filtered.

import { debounce, h } from "../lib/dom.js";
import { endOfDay, parseDay } from "../lib/format.js";
import { params, scope, setParams } from "../lib/route.js";
import { conversationRow } from "../parts/conversation_rows.js";
import { byDay } from "../parts/days.js";
import { paged, Pager } from "../parts/paging.js";
import { button, command, empty, heading, live, searchBox } from "../parts/widgets.js";
import { conversation } from "./conversation.js";

const TYPING_PAUSE_MS = 200;
const FILTERS = ["since", "until", "branch"];

const isFiltered = () => FILTERS.some((name) => params()[name]);

function nothingFound() {
  if (params().q || isFiltered()) {
    return empty(
      "search",
      "No conversation matches",
      "It must have every word. Try fewer, other days, or all projects.",
    );
  }
  return empty(
    "conversations",
    "No conversations yet",
    "New ones arrive once your editors are set up. To bring in those that you have had:",
    command("remora import --history"),
  );
}

function allConversations(lifetime) {
  let pager;
  const branches = h("datalist", { id: "branches" });
  const results = live("div.results", lifetime, async (signal) => {
    const { q: query, since, until, branch } = params();
    const period = { since: since && parseDay(since).toISOString(), until: until && endOfDay(until) };
    pager = await Pager.open("ListConversations", { ...scope(), ...period, words: query, branch }, signal, pager);
    const offered = [...branches.options].map((option) => option.value);
    for (const value of new Set(pager.rows.map((row) => row.branch))) {
      if (value && !offered.includes(value)) branches.append(h("option", { value }));
    }
    const draw = (rows) => byDay(rows, (row) => row.end_time, (row, when) => conversationRow(row, { query, when }));
    return pager.rows.length ? paged(pager, draw) : nothingFound();
  });
  const apply = () => {
    if (lifetime.aborted) return;
    setParams(Object.fromEntries([box, ...controls].map(({ name, value }) => [name, value.trim() || null])));
    markFilters();
    results.reload();
  };
  const oninput = debounce(apply, TYPING_PAUSE_MS);
  const filter = (name, attributes) => h("input", { name, value: params()[name], oninput, ...attributes });
  const controls = [
    filter("since", { type: "date" }),
    filter("until", { type: "date" }),
    filter("branch", { list: "branches", placeholder: "any", size: 12, autocomplete: "off" }),
  ];
  const clearAll = () => {
    for (const control of controls) control.value = "";
    apply();
  };
  const clear = button("Clear", clearAll, { style: "quiet" });
  const markFilters = () => {
    for (const control of controls) control.classList.toggle("set", Boolean(control.value));
    clear.hidden = !isFiltered();
  };
  markFilters();
  const [search, box] = searchBox("Search conversations", 'Words, a file, a command or an "exact phrase"', {
    name: "q",
    value: params().q,
    oninput,
  });
  return [
    heading("Conversations", "Captured from your editors, word for word, with what the agent did."),
    search,
    h(
      "div.filters",
      { role: "group", "aria-label": "Filters" },
      ["From", "Until", "Branch"].map((label, index) => h("label", label, controls[index])),
      branches,
      clear,
    ),
    results,
  ];
}

export const conversations = (lifetime) => (params().conversation ? conversation : allConversations)(lifetime);
