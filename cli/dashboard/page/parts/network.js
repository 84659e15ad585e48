// Draws entities and relations, with panning and zooming.

import { h, svg } from "../lib/dom.js";
import { layOut } from "../lib/layout.js";
import { button } from "./widgets.js";

const MARGIN = 70;
const LEAST_WIDTH = 640;
const LONGEST_LABEL = 26;

const shortened = (name) =>
  [...name].length > LONGEST_LABEL ? `${[...name].slice(0, LONGEST_LABEL - 1).join("")}…` : name;

/** Makes `canvas` show `points`, and follow the pointer. Returns a function that zooms by a factor. */
function navigate(canvas, points) {
  const extent = (axis) => [
    Math.min(...points.map((point) => point[axis])),
    Math.max(...points.map((point) => point[axis])),
  ];
  const [[left, right], [top, bottom]] = [extent("x"), extent("y")];
  const view = {
    x: (left + right) / 2,
    y: (top + bottom) / 2,
    width: Math.max(right - left + 2 * MARGIN, LEAST_WIDTH),
    height: bottom - top + 2 * MARGIN,
  };
  const draw = () =>
    canvas.setAttribute(
      "viewBox",
      [view.x - view.width / 2, view.y - view.height / 2, view.width, view.height].join(" "),
    );
  const zoom = (factor) => {
    if (view.width * factor < 100 || view.width * factor > 20_000) return;
    view.width *= factor;
    view.height *= factor;
    draw();
  };
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(event.deltaY / 600));
  });
  canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
    if (buttons !== 1) return;
    const scale = canvas.getScreenCTM().a;
    view.x -= movementX / scale;
    view.y -= movementY / scale;
    draw();
  });
  draw();
  return zoom;
}

/** `choose(entity)` is told of a click. The element's `highlight(name)` brings out one entity and its relations. */
export function network(entities, relations, choose) {
  const indexes = new Map(entities.map(({ id }, index) => [id, index]));
  const known = relations.filter(({ subject, object }) => indexes.has(subject) && indexes.has(object));
  const ends = known.map(({ subject, object }) => [indexes.get(subject), indexes.get(object)]);
  const points = layOut(entities.length, ends);
  const radius = (index) =>
    Math.min(
      7 + 2.5 * Math.sqrt((entities[index].mention_count ?? 0) + ends.filter((pair) => pair.includes(index)).length),
      24,
    );

  const edges = ends.map(([from, to], index) => {
    const [a, b] = [points[from], points[to]];
    const stop = 1 - (radius(to) + 4) / (Math.hypot(b.x - a.x, b.y - a.y) || 1);
    return svg(
      "g.edge",
      svg("line", {
        x1: a.x,
        y1: a.y,
        x2: a.x + (b.x - a.x) * stop,
        y2: a.y + (b.y - a.y) * stop,
        "marker-end": "url(#arrow)",
      }),
      svg("text", { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 }, shortened(known[index].predicate.replaceAll("_", " "))),
    );
  });
  const nodes = entities.map((entity, index) =>
    svg(
      "g.node",
      {
        transform: `translate(${points[index].x} ${points[index].y})`,
        tabindex: 0,
        role: "button",
        "aria-label": entity.name,
        "data-row": true,
        onclick: () => choose(entity),
        onkeydown: ({ key }) => (key === "Enter" || key === " ") && choose(entity),
      },
      svg("circle", { r: radius(index) }),
      svg("text", { y: radius(index) + 16 }, shortened(entity.name)),
    ),
  );
  const arrow = svg(
    "marker",
    { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" },
    svg("path", { d: "M0 0 8 4 0 8z" }),
  );
  const canvas = svg("svg", { role: "group", "aria-label": "Entities and their relations" }, arrow, edges, nodes);
  const zoom = navigate(canvas, points);

  const element = h(
    "div.card.network",
    canvas,
    h(
      "div.actions",
      button("Zoom in", () => zoom(0.8), { symbol: "plus", bare: true, key: "+" }),
      button("Zoom out", () => zoom(1.25), { symbol: "minus", bare: true, key: "-" }),
    ),
  );
  element.highlight = (name) => {
    const chosen = entities.findIndex((entity) => entity.name === name);
    const near = new Set([chosen, ...ends.filter((pair) => pair.includes(chosen)).flat()]);
    canvas.classList.toggle("focused", chosen >= 0);
    edges.forEach((edge, index) => edge.classList.toggle("near", ends[index].includes(chosen)));
    nodes.forEach((node, index) => {
      node.classList.toggle("near", near.has(index));
      node.classList.toggle("chosen", index === chosen);
    });
  };
  return element;
}
