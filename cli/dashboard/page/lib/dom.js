// Builds elements. A string only ever becomes a text node or an attribute's value, never markup.

import { document } from "./browser.js";

const SVG = "http://www.w3.org/2000/svg";

const isShown = (child) => child !== null && child !== undefined && child !== false && child !== "";

/** Replaces the children of `element`. Lists are flattened; null, false and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

/** `h("a.button", {href}, "Text")`. The attributes are optional. */
export const h = (selector, ...rest) => build((tag) => document.createElement(tag), selector, rest);
export const svg = (selector, ...rest) => build((tag) => document.createElementNS(SVG, tag), selector, rest);

/** Runs `action` once the calls have paused for `delay` milliseconds. */
export function debounce(action, delay) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  };
}
