// Captured conversations: the list, and one with its turns and what it was injected with.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, dateAndTime, projectName } from "../lib/format.js";
import { agent, linkTo, params, scope, setParams } from "../lib/route.js";
import { erase } from "../parts/changes.js";
import { injectionList } from "../parts/injections.js";
import { paged, Pager } from "../parts/paging.js";
import { refOf } from "../parts/records.js";
import { badge, button, command, empty, heading, live, section, time } from "../parts/widgets.js";

function conversationRow(episode) {
  const { digest, project_id: project } = episode;
  // The summary opens with the title, or else with the first request.
  const [opening, ...rest] = episode.summary.split("\n");
  return h(
    "a.row",
    { href: linkTo("conversations", { conversation: digest.conversation }), "data-row": true },
    h(
      "span.body",
      h("b.text", { dir: "auto" }, digest.title || opening.replace(/^Request: /, "")),
      h("span.text.muted", { dir: "auto" }, rest.join(" · ")),
      h(
        "span.meta",
        digest.host && badge(digest.host),
        project && h("span", projectName(project)),
        time(episode.end_time ?? episode.created_at),
      ),
    ),
  );
}

async function allConversations(signal) {
  const pager = await Pager.open("ListEpisodes", { ...scope(), digests: true }, signal);
  return [
    heading("Conversations", "Captured from your editors, word for word, and kept apart from curated memories."),
    pager.rows.length
      ? paged(pager, (rows) => h("div.list", rows.map(conversationRow)))
      : empty(
          "conversations",
          "No conversations yet",
          "New ones arrive once your editors are set up. To bring in those that you have had:",
          command("remora import --history"),
        ),
  ];
}

function turn(row) {
  const ref = refOf(row);
  const mine = row.source?.type === "User";
  return h(
    mine ? "article.turn.mine" : "article.turn",
    h(
      "div.meta",
      h("b", mine ? "You" : String(row.source?.id || "Agent")),
      time(row.timestamp, dateAndTime),
      h(
        "button.link",
        { type: "button", "data-row": true, "data-ref": ref, onclick: () => setParams({ ref }) },
        row.content_truncated ? "Read it all" : ref,
      ),
    ),
    h("p.content", { dir: "auto" }, row.content),
  );
}

async function oneConversation(conversation, signal) {
  const request = { ...agent(), conversation };
  const [
    turns,
    { injections },
    {
      digests: [digest],
    },
  ] = await Promise.all([
    Pager.open("ListMemories", { ...request, tier: "turn" }, signal),
    call("ListInjections", request, signal),
    call("FindDigests", { ...agent(), conversations: [conversation] }, signal),
  ]);
  return [
    h("a.back", { href: linkTo("conversations") }, "← Conversations"),
    heading(
      digest?.title || "Conversation",
      [digest?.host, conversation].filter(Boolean).join(" · "),
      button("Erase for good…", () => erase({ conversation }), {
        style: "danger",
        disabled: !digest && !turns.rows.length,
      }),
    ),
    h(
      "div.columns",
      section(
        "Turns",
        null,
        turns.rows.length
          ? paged(turns, (rows) => rows.toReversed().map(turn), { label: "Show earlier turns", above: true })
          : h("p.muted", "None has been captured. They arrive when the agent stops or the conversation ends."),
      ),
      section(
        "Injected",
        injections.length
          ? `${count(injections.length, "item")} put before the model.`
          : "Nothing was injected into this conversation.",
        injectionList(injections),
      ),
    ),
  ];
}

export const conversations = (lifetime) =>
  live("div", lifetime, (signal) =>
    params().conversation ? oneConversation(params().conversation, signal) : allConversations(signal),
  );
