// The form that adds, edits, supersedes or accepts a memory.

import { h } from "../lib/dom.js";
import { dayOf, endOfDay, idOf, parseTime, projectName, words } from "../lib/format.js";
import { currentView, params, setParams } from "../lib/route.js";
import { getCounts } from "../lib/summaries.js";
import { revise } from "./changes.js";
import { openDialog } from "./dialog.js";
import { field, select } from "./widgets.js";

export const KINDS = ["fact", "preference", "rule", "decision", "warning", "thread", "relationship"];

const PURPOSES = {
  add: { title: "New memory", action: "Save", done: "Added a memory" },
  edit: {
    title: "Edit memory",
    action: "Save",
    done: "Edited",
    hint: "For a mistake. The earlier text stays in the history.",
  },
  supersede: {
    title: "Supersede memory",
    action: "Supersede",
    done: "Superseded",
    hint: "For a fact that has changed. The old one still answers questions about the past.",
  },
  accept: {
    title: "Accept candidate",
    action: "Accept",
    done: "Accepted",
    hint:
      "It is in use already. Accepted, it no longer fades, and recall finds it. Reword it to make sense on its own.",
  },
};

const splitList = (text) =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

async function projectChoice(current) {
  const known = (await getCounts().catch(() => ({ projects: [] }))).projects.map((project) => project.name);
  return select(
    "Project",
    [...new Set(["", current, ...known])].map((id) => [id, projectName(id)]),
    current,
  );
}

/** `memory` must hold its whole text. */
export async function openEditor(purpose, memory = { content: "", project_id: params().project }) {
  const { title, action, done, hint } = PURPOSES[purpose];
  const expiry = parseTime(memory.expires_at);
  const controls = {
    content: h(
      "textarea",
      {
        rows: 7,
        required: true,
        autofocus: true,
        placeholder: "One thing worth keeping, written to make sense on its own",
      },
      memory.content,
    ),
    kind: select(
      "Kind",
      KINDS.map((kind) => [kind, words(kind)]),
      memory.kind ?? "fact",
    ),
    project_id: await projectChoice(memory.project_id ?? ""),
    when: h("input", { value: memory.when, dir: "auto", placeholder: "adding a column; writing a migration" }),
    tags: h("input", { value: memory.tags?.join(", "), placeholder: "ci, database" }),
    files: h("input", { value: memory.files?.join(", "), placeholder: "src/billing/**" }),
    expires_at: h("input", { type: "date", value: expiry && dayOf(expiry) }),
  };
  const readers = { tags: splitList, files: splitList, expires_at: (day) => day && endOfDay(day) };
  const opening = Object.fromEntries(Object.entries(controls).map(([name, control]) => [name, control.value]));

  // Only what was touched is sent, so that a value which its control cannot show exactly stays as it is.
  const submit = async () => {
    const touched = Object.entries(controls).filter(
      ([name, control]) => purpose === "add" || control.value !== opening[name],
    );
    if (!touched.length && purpose === "edit") return;
    if (!touched.length && purpose === "supersede") throw new Error("Write what holds now.");
    const edits = Object.fromEntries(
      touched.map(([name, control]) => [name, (readers[name] ?? String)(control.value)]),
    );
    const existing = memory.ref && { memory_id: idOf(memory.ref), expected_content: memory.content };
    const { ids } = await revise(done, { action: purpose, ...existing, ...edits });
    if (currentView() !== "review") setParams({ ref: `mem:${ids[0]}` });
  };

  const content = [
    hint && h("p.muted", hint),
    field("Text", controls.content),
    field("When it matters (a rule without this always holds)", controls.when),
    h(
      "div.fields",
      field("Kind", controls.kind),
      field("Project", controls.project_id),
      field("Expires", controls.expires_at),
    ),
    h("div.fields", field("Tags", controls.tags), field("Files", controls.files)),
  ];
  openDialog(title, content, { action, submit });
}
