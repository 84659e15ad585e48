// Guards: memories for which the editor asks before an action. An agent can get this page's token, so the page only
// shows them, and says what to type.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { idOf } from "../lib/format.js";
import { commandLine, scope } from "../lib/route.js";
import { opener, withCode } from "./records.js";
import { command, section } from "./widgets.js";

const triggers = ({ commands, files }) =>
  [
    ["Before running", commands],
    ["Before changing", files],
  ].map(([label, names]) => names.length > 0 && h("span.meta", label, names.map((name) => h("code", name))));

/** How to change a guard, or to make a rule or a warning one. */
export function guardAdvice({ ref, guard, kind, status, tier }) {
  const typed = (verb) => command(commandLine(`${verb} ${idOf(ref)}`));
  if (guard) {
    const why = "The editor asks you first, where it can. Only you can edit or lift it, at a terminal:";
    return section("Guard", why, typed("edit"), typed("unguard"));
  }
  const offer = "To have the editor ask before a command or a file that this names, type at a terminal:";
  const canBe = ["rule", "warning"].includes(kind) && status === "current" && tier !== "turn";
  return canBe && section("Guard", offer, typed("guard"));
}

export async function guardList(signal) {
  const { guards } = await call("ListGuards", scope(), signal);
  const row = (guard) =>
    opener(
      "button.row",
      guard.ref,
      h("span.body", h("span.text", { dir: "auto" }, withCode(guard.content)), triggers(guard)),
    );
  return section(
    "Guards",
    guards.length
      ? "The editor asks you before these actions."
      : "None. Open a rule that names a command or a file to see how to make it one.",
    guards.length > 0 && h("div.list", guards.map(row)),
  );
}
