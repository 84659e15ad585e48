// Lists that are read a page at a time.

import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { toastError } from "./toast.js";
import { button } from "./widgets.js";

export const PAGE = 50;
const LARGEST_PAGE = 200;

/** Walks ListMemories or ListEpisodes. */
export class Pager {
  rows = [];
  more = true;
  #cursor = "";

  constructor(method, request) {
    this.method = method;
    this.request = request;
  }

  /** A pager that has read its first page; as much as `earlier` had, if that was the same list. */
  static async open(method, request, signal, earlier) {
    const pager = new Pager(method, request);
    const same = JSON.stringify(earlier?.request) === JSON.stringify(request);
    const wanted = Math.max(same ? earlier.rows.length : 0, 1);
    while (pager.more && pager.rows.length < wanted) {
      await pager.next(signal, Math.min(Math.max(wanted - pager.rows.length, PAGE), LARGEST_PAGE));
    }
    return pager;
  }

  async next(signal, limit = PAGE) {
    const page = await call(this.method, { ...this.request, cursor: this.#cursor, limit }, signal);
    this.rows.push(...(page.memories ?? page.episodes));
    this.#cursor = page.next_cursor;
    this.more = Boolean(page.next_cursor);
  }
}

/** Shows `draw(pager.rows)`, and a button that reads on. */
export function paged(pager, draw, { label = "Show more", above = false } = {}) {
  const body = h("div", draw(pager.rows));
  const readOn = async () => {
    const known = body.querySelectorAll("[data-row]").length;
    await pager.next().catch(toastError);
    fill(body, draw(pager.rows));
    more.hidden = !pager.more;
    dispatchEvent(new Event("rendered"));
    if (!above) body.querySelectorAll("[data-row]")[known]?.focus({ preventScroll: true });
  };
  const more = h("div.more", { hidden: !pager.more }, button(label, readOn));
  return above ? [more, body] : [body, more];
}
