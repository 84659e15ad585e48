// Charts. The plot is stretched SVG, and its labels are HTML, so that it fits any width without distorting text.

import { fill, h, svg } from "../lib/dom.js";
import { compact, number } from "../lib/format.js";

/** The first of 2, 4, 6, 8 or 10 times a power of ten that is at least `value`, so that its half is round too. */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return unit * [2, 4, 6, 8, 10].find((step) => step * unit >= value);
}

/**
 * Lines over evenly spaced `labels`. Each of `series` is `{name, label, values}`; its name picks its colour.
 * The legend shows the last values, or those under the pointer.
 */
export function lineChart(title, labels, series, { top, format = number, tick = compact } = {}) {
  const ceiling = top ?? roundUp(Math.max(...series.flatMap(({ values }) => values)));
  const last = labels.length - 1;
  const x = (index) => (100 * index) / last;
  const lines = series.map(({ name, values }) => {
    const points = values.map((value, index) => `${x(index)},${100 - (100 * value) / ceiling}`).join(" ");
    return svg(
      "g",
      { "data-series": name },
      series.length === 1 && svg("polygon", { points: `0,100 ${points} 100,100` }),
      svg("polyline", { points }),
    );
  });
  const legend = h("div.legend");
  const cursor = h("div.cursor", { hidden: true });
  const read = (index, pointing) => {
    fill(
      legend,
      series.map(({ name, label, values }) =>
        h("span", h("i", { "data-series": name }), label, h("b", format(values[index]))),
      ),
      pointing && h("span", labels[index]),
    );
    cursor.hidden = !pointing;
    cursor.style.left = `${x(index)}%`;
  };
  const onpointermove = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    read(Math.min(last, Math.max(0, Math.round((last * (clientX - left)) / width))), true);
  };
  read(last, false);
  return h(
    "figure.card.chart",
    h("figcaption", h("h2", title), legend),
    h(
      "div.ticks",
      [ceiling, ceiling / 2, 0].map((value) => h("span", tick(value))),
    ),
    h(
      "div.plot",
      { onpointermove, onpointerleave: () => read(last, false) },
      svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": title }, lines),
      cursor,
    ),
    h("div.axis", h("span", labels[0]), h("span", labels[last])),
  );
}

/** Each of `rows` is `{label, count, href}`. */
export function barChart(title, rows) {
  const most = Math.max(...rows.map((row) => row.count));
  const bar = ({ label, count, href }) => [
    h("a", { href, title: label }, label),
    h("span.meter", h("i", { "data-series": "curated", style: { width: `${(100 * count) / most}%` } })),
    h("span.figure", number(count)),
  ];
  return h(
    "figure.card",
    h("figcaption", h("h2", title)),
    rows.length ? h("div.bars", rows.map(bar)) : h("p.muted", "None yet."),
  );
}

export const tile = (label, value, detail) => h("div.card.tile", h("span", label), h("b", value), h("small", detail));
