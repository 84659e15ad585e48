// The answers that read a whole store. Several parts want them, so they are shared for a short while.

import { call } from "./api.js";
import { count, number } from "./format.js";
import { agent, params, scope } from "./route.js";

const FRESH_MS = 30_000;
const MOST_CANDIDATES = 500;
const MOST_PLANNED = 10_000;
const cache = new Map();

function shared(name, request) {
  const key = JSON.stringify([name, request]);
  if (!(cache.get(key)?.until > Date.now())) {
    const answer = call(name, request);
    answer.catch(() => cache.delete(key));
    cache.set(key, { answer, until: Date.now() + FRESH_MS });
  }
  return cache.get(key).answer;
}

export const getCounts = () => shared("GetCounts", { ...scope(), utc_offset_minutes: -new Date().getTimezoneOffset() });

/** The candidates that hold now. One that a later statement replaced needs no decision. */
export const candidateFilter = () => ({ ...scope(), tier: "candidate", status: "current" });

/** What consolidation would do and ask, in the chosen project and the global pool. */
export async function getUpkeepPlan() {
  const { project } = params();
  const plan = await shared("Consolidate", { ...agent(), dry_run: true, limit: MOST_PLANNED });
  const isInScope = (item) => project === undefined || !item.project_id || item.project_id === project;
  return {
    promoted: plan.promoted.filter(isInScope),
    retired: plan.retired.filter(isInScope),
    doubtful: (plan.doubtful ?? []).filter(isInScope),
    pairs: plan.review.filter(({ older, newer }) => isInScope(older) && isInScope(newer)),
  };
}

/** How many decisions the Review section holds: as a `size`, as a `label`, and in words for each of its `parts`. */
export async function getReviewQueue() {
  const [{ memories, next_cursor: more }, { pairs, doubtful }] = await Promise.all([
    shared("ListMemories", { ...candidateFilter(), limit: MOST_CANDIDATES }),
    getUpkeepPlan(),
  ]);
  const size = memories.length + pairs.length + doubtful.length;
  const parts = [
    memories.length > 0 && (more ? `over ${memories.length} candidates` : count(memories.length, "candidate")),
    pairs.length > 0 && count(pairs.length, "pair"),
    doubtful.length > 0 && `${doubtful.length} in doubt`,
  ];
  return { size, label: number(size) + (more ? "+" : ""), parts: parts.filter(Boolean) };
}

/** Says that the store has changed, so that whatever shows it loads again. */
export function announceChange() {
  cache.clear();
  dispatchEvent(new Event("storechange"));
}
