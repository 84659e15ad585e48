// The service, its queue, the store's growth, and the checks of `remora doctor`.

import { call } from "../lib/api.js";
import { document } from "../lib/browser.js";
import { fill, h } from "../lib/dom.js";
import {
  addDays,
  bytes,
  count,
  DAY_MS,
  dayOf,
  number,
  parseDay,
  projectName,
  shortDate,
  words,
} from "../lib/format.js";
import { agent, linkTo } from "../lib/route.js";
import { getCounts } from "../lib/summaries.js";
import { repair } from "../parts/changes.js";
import { barChart, lineChart, tile } from "../parts/charts.js";
import { badge, button, empty, heading, live, notice, section, spinner } from "../parts/widgets.js";

const SAMPLE_SECONDS = 2;
const MOST_SAMPLES = 150;
const MOST_POINTS = 180;
const MOST_BARS = 7;
const CHECKED_UNASKED_BYTES = 32 << 20;
const TONES = {
  healthy: "good",
  degraded: "warning",
  unhealthy: "bad",
  critical: "bad",
  warn: "warning",
  info: "plain",
};

async function overview(signal) {
  const [status, { total }] = await Promise.all([call("GetStatus", {}, signal), getCounts()]);
  const { embedder } = status;
  return [
    status.write_error && notice(`Writes are failing: ${status.write_error}`),
    embedder.state === "failing" &&
      notice(`The embedder is failing, so recall goes by words alone: ${embedder.detail}`),
    h(
      "div.tiles",
      tile("Curated memories", number(total.curated), `and ${count(total.candidates, "candidate")}`),
      tile("Captured turns", number(total.turns), count(total.episodes, "episode")),
      tile("Store", bytes(status.store_bytes), `Remora ${status.version}, ${count(status.clients, "client")}`),
      tile("Embedder", words(embedder.state), embedder.model || "Recall goes by words"),
    ),
  ];
}

/** Running totals from the day before the first record to today. */
function growth(days) {
  const end = addDays(new Date(), 0);
  const first = parseDay(days[0]?.day);
  const start = addDays(first < end ? first : end, -1);
  const span = Math.round((end - start) / DAY_MS);
  const points = Math.min(span, MOST_POINTS);
  const dates = Array.from({ length: points + 1 }, (_, index) => addDays(start, Math.round((span * index) / points)));
  const running = (name, label) => ({
    name,
    label,
    values: dates.map(dayOf).map((until) => days.reduce((sum, day) => sum + (day.day <= until ? day[name] : 0), 0)),
  });
  const labels = dates.map(shortDate);
  return [
    lineChart("Growth of memory", labels, [running("curated", "Curated")]),
    lineChart("Growth of history", labels, [running("turns", "Turns"), running("episodes", "Episodes")]),
  ];
}

async function composition() {
  const { days, kinds, projects, tags } = await getCounts();
  const bars = (title, rows, key, label) =>
    barChart(
      title,
      rows
        .slice(0, MOST_BARS)
        .map(({ name, count: n }) => ({ label: label(name), count: n, href: linkTo("memories", { [key]: name }) })),
    );
  return [
    h("div.tiles.wide", growth(days)),
    h(
      "div.tiles",
      bars("By kind", kinds, "kind", words),
      bars("By project", projects, "project", projectName),
      bars("By tag", tags, "tag", (tag) => `#${tag}`),
    ),
  ];
}

/** The service keeps no history of its queue, so the chart starts when the view opens. */
function queue(lifetime) {
  const samples = [];
  const chart = live(
    "div",
    lifetime,
    async (signal) => {
      const status = await call("GetQueueStatus", {}, signal);
      const sample = { ...status, at: new Date().toLocaleTimeString() };
      samples.push(...(samples.length ? [sample] : [sample, sample]));
      samples.splice(0, samples.length - MOST_SAMPLES);
      const series = (name, label) => ({ name, label, values: samples.map((taken) => taken[name] ?? 0) });
      return [
        lineChart(
          "Background queue, live",
          samples.map(({ at }) => at),
          [series("dead", "Given up"), series("pending", "Waiting")],
        ),
        status.last_error && notice(`The last failure: ${status.last_error}`),
      ];
    },
    { follows: false },
  );
  const timer = setInterval(() => document.hidden || chart.ariaBusy || chart.reload(), SAMPLE_SECONDS * 1000);
  lifetime.addEventListener("abort", () => clearInterval(timer));
  chart.classList.add("queue");
  return chart;
}

const spelt = (value) => (typeof value === "string" ? value : JSON.stringify(value));

function issueRow({ type, severity, hint, repairable, check: _, needs_human_review: __, ...found }) {
  const details = Object.entries(found).map(
    ([name, value]) => `${words(name)}: ${[value].flat().map(spelt).join(", ")}`,
  );
  return h(
    "article.row",
    h(
      "div.body",
      h(
        "div.meta",
        badge(words(severity), TONES[severity]),
        h("b", words(type)),
        repairable > 0 && h("span", "Can be repaired"),
      ),
      hint && h("p", hint),
      h("p.text.muted", details.join(" · ")),
    ),
  );
}

async function report(signal) {
  const found = await call("CheckHealth", agent(), signal);
  // As in `remora doctor`: most users never need a profile.
  found.issues = found.issues.filter(({ type }) => type !== "missing_profile");
  return section(
    ["Checks ", badge(words(found.status), TONES[found.status])],
    `${count(found.checks_run.length, "check")}, as “remora doctor” runs them.`,
    found.issues.length
      ? h("div.list", found.issues.map(issueRow))
      : h("div.card", empty("check", "Every check passes")),
    found.issues.some((issue) => issue.repairable > 0) && h("div.more", button("Repair", repair, { style: "primary" })),
  );
}

/** The checks read every row, so a large store waits to be asked. */
function checks(lifetime) {
  let asked = false;
  const ask = () => {
    asked = true;
    fill(element, section("Checks", "Reading every row…", spinner()));
    return element.reload();
  };
  const element = live("div", lifetime, async (signal) => {
    if (asked || (await call("GetStatus", {}, signal)).store_bytes <= CHECKED_UNASKED_BYTES) return report(signal);
    return section(
      "Checks",
      "They read every row, which takes a while in a store of this size.",
      h("div", button("Run the checks", ask)),
    );
  });
  return element;
}

export const health = (lifetime) => [
  heading("Health", "How the store has grown, and whether all is well with it."),
  h("div.stack", live("div.stack", lifetime, overview), live("div.stack", lifetime, composition), queue(lifetime)),
  checks(lifetime),
];
