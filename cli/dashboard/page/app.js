// Starts the page, and shows the view that the address names.

import { adoptToken, call } from "./lib/api.js";
import { document, history } from "./lib/browser.js";
import { fill } from "./lib/dom.js";
import { currentView, linkTo, params, setAgentOfCommands, setParams } from "./lib/route.js";
import { syncPanel } from "./parts/panel.js";
import { listenForKeys, showShortcuts } from "./parts/shortcuts.js";
import { applyTheme, buildSidebar, markCurrentView, updateScope } from "./parts/sidebar.js";
import { command, empty, failure } from "./parts/widgets.js";
import { briefing } from "./views/briefing.js";
import { changes } from "./views/changes.js";
import { conversations } from "./views/conversations.js";
import { graph } from "./views/graph.js";
import { health } from "./views/health.js";
import { lessons } from "./views/lessons.js";
import { memories } from "./views/memories.js";
import { overview } from "./views/overview.js";
import { profile } from "./views/profile.js";
import { quality } from "./views/quality.js";
import { review } from "./views/review.js";
import { timeline } from "./views/timeline.js";

// A view is a function from a signal, which aborts when the user leaves it, to its elements.
const VIEWS = [
  { name: "overview", title: "Overview", key: "o", render: overview },
  { name: "conversations", title: "Conversations", key: "c", render: conversations },
  { name: "memories", title: "Memories", key: "m", render: memories },
  { name: "review", title: "Review", key: "r", render: review },
  { name: "timeline", title: "Timeline", key: "t", render: timeline },
  { name: "briefing", title: "Briefing", key: "b", render: briefing },
  { name: "lessons", title: "Lessons", key: "l", render: lessons },
  { name: "profile", title: "Profile", key: "p", render: profile },
  { name: "graph", title: "Graph", key: "g", render: graph },
  { name: "changes", title: "Changes", key: "u", render: changes, symbol: "undo" },
  { name: "health", title: "Health", key: "h", render: health },
  { name: "quality", title: "Quality", key: "q", render: quality },
];

const main = document.getElementById("view");
let lifetime = new AbortController();

function showView(defaultAgent) {
  const view = VIEWS.find(({ name }) => name === currentView()) ?? VIEWS[0];
  if (view.name !== currentView()) history.replaceState(null, "", linkTo(view.name));
  if (!params().agent) setParams({ agent: defaultAgent });
  lifetime.abort();
  lifetime = new AbortController();
  document.title = `${view.title} · Remora`;
  main.dataset.view = view.name;
  fill(main, view.render(lifetime.signal)).scrollTo(0, 0);
  if (!document.activeElement.matches("select")) (main.querySelector("[data-autofocus]") ?? main).focus();
  markCurrentView();
  syncPanel();
  updateScope();
}

async function busiestAgent() {
  const { agents } = await call("GetStatus").catch(() => ({ agents: [] }));
  return agents.sort((a, b) => b.memories - a.memories)[0]?.agent_id ?? "default";
}

/** The URL names the project that it was asked for in. One without records would be an empty page. */
async function openOnProject(here, agent) {
  const counts = await call("GetCounts", { agent_id: agent, project_id: here }).catch(() => ({ projects: [] }));
  const names = counts.projects.map(({ name }) => name);
  if (names.includes(counts.project_id)) setParams({ here: null, project: counts.project_id });
  else setParams({ here: null, unknown: names.some(Boolean) ? here : null });
}

async function start() {
  const session = await call("GetSession");
  setAgentOfCommands(session.agent_id || "default");
  const defaultAgent = session.agent_id || (await busiestAgent());
  if (params().here) await openOnProject(params().here, params().agent ?? defaultAgent);
  // An open page counts as use, so a detached server stays.
  setInterval(() => call("GetSession").catch(() => {}), Math.min(60, session.idle_seconds / 3 || 60) * 1000);
  buildSidebar(VIEWS, () => showShortcuts(VIEWS));
  listenForKeys(VIEWS);
  addEventListener("hashchange", () => showView(defaultAgent));
  addEventListener("routechange", syncPanel);
  addEventListener("rendered", syncPanel);
  addEventListener("storechange", updateScope);
  showView(defaultAgent);
}

applyTheme();
adoptToken();
addEventListener("hashchange", (event) => {
  if (!adoptToken()) return;
  event.stopImmediatePropagation();
  location.reload();
});
start().catch((error) => {
  const locked = empty(
    "lock",
    "This page needs its link",
    "Each run of the dashboard has a new one. To get it, run:",
    command("remora ui"),
  );
  fill(main, error.status === 401 ? locked : failure(error, () => location.reload()));
});
