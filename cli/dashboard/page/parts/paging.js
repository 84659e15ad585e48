// Lists that are read a page at a time.

import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { toastError } from "./toast.js";
import { button } from "./widgets.js";

export const PAGE = 50;
const LARGEST_PAGE = 200;

/** Walks a call that takes a cursor. `page` is its latest answer. */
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
    const same = earlier?.method === method && JSON.stringify(earlier.request) === JSON.stringify(request);
    const wanted = Math.max(same ? earlier.rows.length : 0, 1);
    while (pager.more && pager.rows.length < wanted) {
      await pager.next(signal, Math.min(Math.max(wanted - pager.rows.length, PAGE), LARGEST_PAGE));
    }
    return pager;
  }

  async next(signal, limit = PAGE) {
    const page = await call(this.method, { ...this.request, cursor: this.#cursor, limit }, signal);
    this.page = page;
    this.rows.push(...(page.memories ?? page.conversations ?? page.rows));
    this.#cursor = page.next_cursor;
    this.more = Boolean(page.next_cursor);
  }
}

/** Several pagers that are newest first, as one. Its rows stop where any of them has not been read. */
export class MergedPager {
  constructor(pagers, timeOf) {
    this.pagers = pagers;
    this.timeOf = timeOf;
  }

  #reach = (pager) => (pager.more ? Number(this.timeOf(pager.rows.at(-1))) : -Infinity);
  #hindmost = () => this.pagers.reduce((a, b) => (this.#reach(b) > this.#reach(a) ? b : a));

  get rows() {
    const reach = this.#reach(this.#hindmost());
    const rows = this.pagers.flatMap((pager) => pager.rows).filter((row) => this.timeOf(row) >= reach);
    return rows.sort((a, b) => this.timeOf(b) - this.timeOf(a));
  }

  get more() {
    return this.pagers.some((pager) => pager.more);
  }

  next() {
    return this.#hindmost().next();
  }
}

/** Shows `draw(pager.rows)`, and a button that reads on. */
export function paged(pager, draw, { label = "Show more" } = {}) {
  const body = h("div", draw(pager.rows));
  const readOn = async () => {
    const known = body.querySelectorAll("[data-row]").length;
    await pager.next().catch(toastError);
    fill(body, draw(pager.rows));
    more.hidden = !pager.more;
    dispatchEvent(new Event("rendered"));
    body.querySelectorAll("[data-row]")[known]?.focus({ preventScroll: true });
  };
  const more = h("div.more", { hidden: !pager.more }, button(label, readOn));
  return [body, more];
}
