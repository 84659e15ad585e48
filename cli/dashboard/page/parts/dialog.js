// Modal dialogs. The browser traps the focus, and gives it back afterwards.

import { document } from "../lib/browser.js";
import { fill, h } from "../lib/dom.js";
import { button } from "./widgets.js";

/** With `submit`, it is a form: the dialog stays, with what was typed, until `submit` has worked. */
export function openDialog(title, content, { action, submit, style = "primary" } = {}) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = submit && h(`button.button.${style}`, { type: "submit" }, action);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (!confirm || confirm.disabled) return;
    confirm.disabled = true;
    try {
      await submit();
      dialog.close();
    } catch (error) {
      fill(problem, error.message);
      confirm.disabled = false;
    }
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) onsubmit(event);
  };
  const cancel = button(submit ? "Cancel" : "Close", () => dialog.close());
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("form", { onsubmit, onkeydown }, h("h2", title), content, problem, h("div.actions", cancel, confirm)),
  );
  document.body.append(dialog);
  dialog.showModal();
}
