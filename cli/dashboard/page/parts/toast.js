// One short message at a time, with a way to take the change back.

import { document } from "../lib/browser.js";
import { fill, h } from "../lib/dom.js";
import { button } from "./widgets.js";

const SHOWN_MS = 12_000;
let timer;

function show(selector, ...content) {
  const region = document.getElementById("toasts");
  const dismiss = () => fill(region);
  fill(region, h(selector, content, button("Dismiss", dismiss, { symbol: "close", bare: true })));
  clearTimeout(timer);
  timer = setTimeout(dismiss, SHOWN_MS);
}

export const toast = (text, undo) => show("div.toast", h("span", text), undo && button("Undo", undo, { key: "z" }));
export const toastError = (error) => show("div.toast.error", h("span", error.message));
