// What is on screen lives in the address, as #/view?key=value, so that links, reloading and Back all work.

import { history } from "./browser.js";

// These follow the user from view to view. A project of "" is the global pool; none means all.
const SCOPE = ["agent", "project"];

const split = () => location.hash.replace(/^#\/?/, "").split(/\?(.*)/);

export const currentView = () => split()[0];
export const params = () => Object.fromEntries(new URLSearchParams(split()[1]));

function address(view, values) {
  const given = Object.entries(values).filter(([, value]) => value !== null && value !== undefined);
  return `#/${view}?${new URLSearchParams(given)}`;
}

/** The address of another view, in the same scope. */
export function linkTo(view, values = {}) {
  const current = params();
  return address(view, { ...Object.fromEntries(SCOPE.map((key) => [key, current[key]])), ...values });
}

/** Changes some values of this view, without adding to the history; null removes one. */
export function setParams(changes) {
  history.replaceState(null, "", address(currentView(), { ...params(), ...changes }));
  dispatchEvent(new Event("routechange"));
}

/** The fields that nearly every request starts with. */
export const agent = () => ({ agent_id: params().agent });
export const scope = () => ({ ...agent(), project_id: params().project });

let agentOfCommands;
export const setAgentOfCommands = (name) => (agentOfCommands = name);

/** A command to type, which names the agent on screen unless that is the command line's own. */
export function commandLine(words) {
  const name = params().agent;
  const quoted = /^[\w.-]+$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`;
  return name === agentOfCommands ? `remora ${words}` : `remora ${words} --agent=${quoted}`;
}
