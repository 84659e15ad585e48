// The runs of `remora eval`, by category, and one against another.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, dateAndTime, parseTime, signed } from "../lib/format.js";
import { agent, linkTo, params } from "../lib/route.js";
import { lineChart } from "../parts/charts.js";
import { badge, command, empty, field, heading, live, notice, section, select } from "../parts/widgets.js";

const MOST_QUESTIONS = 200;
const NO_BASELINE = "none";
const EXAMPLE = `{"question": "Which port does staging use?", "expect_text": "8443"}
{"question": "How do I poach an egg?", "expect_nothing": true}`;

const metrics = (run) => [
  ["recall", `Recall@${run.limit}`],
  ["mrr", "MRR"],
  ["ndcg", `nDCG@${run.limit}`],
  ["restraint", "Restraint"],
];
const nameOf = (run) => `${run.label || run.file}, ${dateAndTime(parseTime(run.at))}`;
const areAlike = (one, other) => one.file === other.file && one.limit === other.limit;

function scoreCell(value, before) {
  if (value === null) return h("td.muted", "–");
  const difference = value - (before ?? value);
  return h(
    "td",
    value.toFixed(2),
    Math.abs(difference) >= 0.005 && h("small", { "data-tone": difference > 0 ? "good" : "bad" }, signed(difference)),
  );
}

function scoreTable(run, baseline) {
  const row = (scores, before, name = scores.name) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      h("td", String(scores.count)),
      metrics(run).map(([key]) => scoreCell(scores[key], before?.[key])),
    );
  return h(
    "div.card.table",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          ["Category", "Questions", ...metrics(run).map(([, label]) => label)].map((label) =>
            h("th", { scope: "col" }, label),
          ),
        ),
      ),
      h(
        "tbody",
        run.categories.map((scores) =>
          row(
            scores,
            baseline?.categories.find(({ name }) => name === scores.name),
          ),
        ),
      ),
      h("tfoot", row(run.overall, baseline?.overall, "All")),
    ),
  );
}

function outcome(answer) {
  if (!("rank" in answer))
    return answer.passed ? "Found nothing, rightly" : `Should find nothing, found ${answer.found.length}`;
  if (!answer.rank) return "Not found";
  return `${answer.passed ? "Found" : "Found in part"}, at #${answer.rank}`;
}

/** The questions that fail, or that went differently in the baseline. */
function questions(run, baseline) {
  const earlier = new Map(baseline?.questions.map((answer) => [answer.question, outcome(answer)]));
  const changed = (answer) => earlier.has(answer.question) && earlier.get(answer.question) !== outcome(answer);
  const notable = run.questions
    .filter((answer) => !answer.passed || changed(answer))
    .sort((a, b) => a.passed - b.passed);
  const row = (answer) =>
    h(
      "a.row",
      { href: linkTo("memories", { q: answer.question }), "data-row": true },
      h(
        "span.body",
        h("span.text", { dir: "auto" }, answer.question),
        h(
          "span.meta",
          badge(outcome(answer), answer.passed ? "good" : "bad"),
          h("span", answer.category),
          changed(answer) && h("span", `Before: ${earlier.get(answer.question)}`),
        ),
      ),
    );
  if (!notable.length) return section("Misses and changes", "Every question is answered as it should be.");
  return section(
    "Misses and changes",
    `${count(notable.length, "question")}. Open one to see how it ranks now.`,
    h("div.list", notable.slice(0, MOST_QUESTIONS).map(row)),
  );
}

function trend(runs, run) {
  const alike = runs.filter((other) => areAlike(other, run)).reverse();
  const series = metrics(run)
    .map(([name, label]) => ({ name, label, values: alike.map((other) => other.overall[name]) }))
    .filter(({ values }) => !values.includes(null));
  return (
    alike.length > 1 &&
    lineChart(`Runs of ${run.file}`, alike.map(nameOf), series, {
      top: 1,
      format: (value) => value.toFixed(2),
      tick: String,
    })
  );
}

async function render(signal) {
  const title = ["Quality", "How well recall answers your own questions."];
  const { runs } = await call("ListEvalRuns", agent(), signal);
  if (!runs.length) {
    return [
      heading(...title),
      empty(
        "quality",
        "No runs yet",
        "Write down some questions, and what each should find:",
        command(EXAMPLE),
        "Then score them:",
        command("remora eval questions.jsonl"),
      ),
    ];
  }
  const chosen = runs.find(({ id }) => id === params().run) ?? runs[0];
  const against =
    params().against ?? runs.find((other) => other.id < chosen.id && areAlike(other, chosen))?.id ?? NO_BASELINE;
  const [run, baseline] = await Promise.all(
    [chosen.id, against].map((id) => (id === NO_BASELINE ? null : call("GetEvalRun", { id }, signal))),
  );
  const options = runs.map((other) => [other.id, nameOf(other)]);
  const go = (values) => location.assign(linkTo("quality", values));
  return [
    heading(
      ...title,
      field(
        "Run",
        select("Run", options, run.id, (id) => go({ run: id })),
      ),
      field(
        "Against",
        select("Against", [[NO_BASELINE, "Nothing"], ...options], against, (id) => go({ run: run.id, against: id })),
      ),
    ),
    h(
      "div.stack",
      run.warnings.map(notice),
      baseline &&
        !areAlike(run, baseline) &&
        notice("These runs differ in their file or their limit, so their scores may not be comparable."),
      scoreTable(run, baseline),
      trend(runs, run),
    ),
    questions(run, baseline),
  ];
}

export const quality = (lifetime) => live("div", lifetime, render);
