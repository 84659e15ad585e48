// Guards: memories for which the editor asks before an action.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { idOf } from "../lib/format.js";
import { agent, scope } from "../lib/route.js";
import { setGuard } from "./changes.js";
import { openDialog } from "./dialog.js";
import { opener } from "./records.js";
import { toastError } from "./toast.js";
import { section } from "./widgets.js";

const triggers = ({ commands, files }) =>
  [
    ["Before running", commands],
    ["Before changing", files],
  ].map(([label, names]) => names.length > 0 && h("span.meta", label, names.map((name) => h("code", name))));

/** Shows what would make the editor ask, and asks. */
export async function makeGuard(ref) {
  const plan = await call("SetGuard", { ...agent(), memory_id: idOf(ref), guard: true, dry_run: true }).catch(
    toastError,
  );
  if (!plan) return;
  const content = [
    h("p.muted", "The editor will ask you first, where it can. No tool of an agent's can change a guard."),
    h("div.excerpts", h("p.content", { dir: "auto" }, plan.memory.content), triggers(plan.memory)),
  ];
  openDialog("Make this a guard?", content, {
    action: "Make a guard",
    submit: () => setGuard("Guarding with", ref, true),
  });
}

export async function guardList(signal) {
  const { guards } = await call("ListGuards", scope(), signal);
  const row = (guard) =>
    opener("button.row", guard.ref, h("span.body", h("span.text", { dir: "auto" }, guard.content), triggers(guard)));
  return section(
    "Guards",
    guards.length
      ? "The editor asks you before these actions."
      : "None. Open a rule that names a command or a file to make it one.",
    guards.length > 0 && h("div.list", guards.map(row)),
  );
}
