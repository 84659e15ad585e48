// The sections, the scope that they share, and the theme.

import { call } from "../lib/api.js";
import { document, matchMedia } from "../lib/browser.js";
import { fill, h } from "../lib/dom.js";
import { compact, projectName } from "../lib/format.js";
import { currentView, linkTo, params } from "../lib/route.js";
import { getCounts, getReviewQueue } from "../lib/summaries.js";
import { icon } from "./icons.js";
import { button, field, select } from "./widgets.js";

const ALL_PROJECTS = "*";
const darkSystem = matchMedia("(prefers-color-scheme: dark)");

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? (darkSystem.matches ? "dark" : "light");
}
darkSystem.addEventListener("change", applyTheme);

function switchTheme() {
  const dark = document.documentElement.dataset.theme !== "dark";
  if (dark === darkSystem.matches) localStorage.removeItem("theme");
  else localStorage.setItem("theme", dark ? "dark" : "light");
  applyTheme();
}

export function buildSidebar(views, showShortcuts) {
  const links = views.map((view) =>
    h(
      "a",
      { "data-view": view.name, title: `${view.title} (g ${view.key})` },
      icon(view.symbol ?? view.name),
      h("span", view.title),
      h("small"),
    ),
  );
  fill(
    document.getElementById("sidebar"),
    h("div.brand", h("img", { src: "logo.svg", alt: "" }), "Remora"),
    h("div.links", links),
    h("div.scope"),
    h(
      "div.tools",
      button("Switch theme", switchTheme, { symbol: "theme", bare: true, key: "t" }),
      button("Keyboard shortcuts", showShortcuts, { symbol: "keys", bare: true, key: "?" }),
    ),
  );
}

export function markCurrentView() {
  for (const link of document.querySelectorAll("#sidebar [data-view]")) {
    link.href = linkTo(link.dataset.view);
    link.ariaCurrent = link.dataset.view === currentView() ? "page" : null;
  }
}

function projectOptions(projects, current) {
  const ids = [...new Set([...projects.map((project) => project.name), current])].filter(Boolean);
  const isAmbiguous = (id) => ids.some((other) => other !== id && projectName(other) === projectName(id));
  return [
    [ALL_PROJECTS, "All projects"],
    ["", "Global only"],
    ...ids.map((id) => [id, isAmbiguous(id) ? id : projectName(id)]),
  ];
}

/** Fills in the agents, the projects and the counts. The views report failures, so this stays quiet about them. */
export async function updateScope() {
  const { agent, project } = params();
  const [status, counts] = await Promise.all([call("GetStatus").catch(() => null), getCounts().catch(() => null)]);
  if (agent !== params().agent || project !== params().project) return;
  const agents = new Set([...(status?.agents ?? []).map((known) => known.agent_id), agent]);
  const go = (values) => location.assign(linkTo(currentView(), values));
  const scope = document.querySelector("#sidebar .scope");
  const focused = scope.contains(document.activeElement) && document.activeElement.ariaLabel;
  fill(
    scope,
    field(
      "Agent",
      select(
        "Agent",
        [...agents].map((id) => [id, id]),
        agent,
        (id) => go({ agent: id, project: null }),
      ),
    ),
    field(
      "Project",
      select("Project", projectOptions(counts?.projects ?? [], project), project ?? ALL_PROJECTS, (id) =>
        go({ project: id === ALL_PROJECTS ? null : id }),
      ),
    ),
  );
  if (focused) scope.querySelector(`[aria-label=${focused}]`).focus();
  const mark = (view, text) => fill(document.querySelector(`#sidebar [data-view=${view}] small`), text);
  mark("memories", counts?.total.curated > 0 && compact(counts.total.curated));
  const queue = await getReviewQueue().catch(() => null);
  if (agent === params().agent && project === params().project) mark("review", queue?.size > 0 && queue.label);
}
