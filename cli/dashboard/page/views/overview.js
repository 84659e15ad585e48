// The first page: a project's recent work, what was learnt, what awaits review, and what memory cost.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { compact, count, number, parseDay, parseTime, projectName, shortDate } from "../lib/format.js";
import { linkTo, params, scope } from "../lib/route.js";
import { getCounts, getReviewQueue } from "../lib/summaries.js";
import { tile } from "../parts/charts.js";
import { conversationRow } from "../parts/conversation_rows.js";
import { costBar } from "../parts/costs.js";
import { recordList } from "../parts/records.js";
import { welcome } from "../parts/welcome.js";
import { heading, live, notice, section } from "../parts/widgets.js";

const CONVERSATIONS = 6;
const MEMORIES = 5;

const titled = (title, view, more) => [title, h("a", { href: linkTo(view) }, more)];
const linked = (view, content) => h("a.tiled", { href: linkTo(view) }, content);
const quiet = (text) => h("p.card.muted", text);

async function recentWork(signal) {
  const { conversations } = await call("ListConversations", { ...scope(), limit: CONVERSATIONS }, signal);
  return section(
    titled("Recent conversations", "conversations", "All"),
    null,
    conversations.length
      ? h("div.list", conversations.map((summary, index) => conversationRow(summary, { toDos: index < 2 })))
      : quiet("None has been captured here. “remora import --history” brings in those that you have had."),
  );
}

async function learnt(signal) {
  const request = { ...scope(), status: "current", limit: MEMORIES };
  const pages = await Promise.all(
    ["curated", "candidate"].map((tier) => call("ListMemories", { ...request, tier }, signal)),
  );
  const newest = pages
    .flatMap((page) => page.memories)
    .sort((a, b) => parseTime(b.created_at) - parseTime(a.created_at))
    .slice(0, MEMORIES);
  return section(
    titled("Learnt lately", "memories", "All"),
    null,
    newest.length
      ? recordList(newest)
      : quiet("Nothing yet. Rules, corrections and decisions turn up here as you work."),
  );
}

async function reviewTile() {
  const { size, label, parts } = await getReviewQueue();
  return tile("To review", label, size ? parts.join(", ") : "Nothing is waiting");
}

function costTile({ tokens, conversations, median_tokens: median }) {
  const detail = conversations ? `${number(median)} a conversation` : "None in the last 90 days";
  return tile("Tokens injected", compact(tokens.total), detail);
}

export function overview(lifetime) {
  const { project, unknown } = params();
  const title = project === undefined ? "All projects" : projectName(project);
  // The review queue can take longer, so its tile loads by itself.
  const toReview = live("div", lifetime, reviewTile);
  const figures = live("div", lifetime, async (signal) => {
    const [{ total, days }, stats] = await Promise.all([
      getCounts(),
      call("GetInjectionStats", { ...scope(), limit: 1 }, signal),
    ]);
    columns.hidden = !days.length;
    if (!days.length) return welcome();
    const since = shortDate(parseDay((days.find((day) => day.turns) ?? days[0]).day));
    return [
      h(
        "div.tiles.narrow",
        linked(
          "timeline",
          tile("Conversations", number(total.conversations), `${count(total.turns, "turn")} since ${since}`),
        ),
        linked("memories", tile("Memories", number(total.curated), "Kept for good")),
        linked("review", toReview),
        linked("lessons", costTile(stats)),
      ),
      stats.tokens.total > 0 && costBar(stats.tokens),
    ];
  });
  const columns = h(
    "div.columns.even",
    { hidden: true },
    live("div", lifetime, recentWork),
    live("div", lifetime, learnt),
  );
  return [
    heading(title, project && project !== title ? project : "Where work stopped, and what Remora has learnt."),
    h(
      "div.stack.loose",
      unknown && notice(`Nothing is known of ${unknown} yet, so this shows every project.`),
      figures,
      columns,
    ),
  ];
}
