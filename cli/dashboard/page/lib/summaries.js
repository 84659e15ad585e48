// The answers that read a whole store. Several parts want them, so they are shared for a short while.

import { call } from "./api.js";
import { agent, scope } from "./route.js";

const FRESH_MS = 30_000;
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
export const getUpkeepPlan = () => shared("Consolidate", { ...agent(), dry_run: true });

/** Says that the store has changed, so that whatever shows it loads again. */
export function announceChange() {
  cache.clear();
  dispatchEvent(new Event("storechange"));
}
