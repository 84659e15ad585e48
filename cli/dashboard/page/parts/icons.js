// Line icons on a grid of 24.

import { svg } from "../lib/dom.js";

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  search: `${circle(10.5, 10.5, 6.5)}M15.5 15.5 20 20`,
  overview: "M4 11l8-7 8 7v9h-5.5v-6h-5v6H4z",
  profile: `${circle(12, 8.5, 4)}M4.5 20.5a7.5 6 0 0 1 15 0`,
  branch: `${circle(7, 18, 2.5)}${circle(17, 6.5, 2.5)}M7 3.5v12M17 9a8 8 0 0 1-7.5 8.5`,
  memories: "M12 4 3 8.5l9 4.5 9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5",
  timeline: `${circle(12, 12, 8.5)}M12 7.5V12l3 2`,
  conversations: "M6 4.5h12a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2h-7l-4.5 4v-4H6a2 2 0 0 1-2-2v-8a2 2 0 0 1 2-2z",
  graph: `${circle(6, 12, 2.5)}${circle(17.5, 6, 2.5)}${circle(17.5, 18, 2.5)}M8.3 10.8l6.9-3.6M8.3 13.2l6.9 3.6`,
  review: "M4 13l2.5-8h11l2.5 8v6H4zM4 13h5l1 2.5h4l1-2.5h5",
  briefing: "M6 3.5h8l4.5 4.5v12.5H6zM13.5 3.5v5h5M9 13h6M9 16.5h4",
  health: "M3 12h4l2.5-7 5 14 2.5-7h4",
  quality: `${circle(12, 12, 8.5)}${circle(12, 12, 4)}M12 12h.01`,
  undo: "M9 5 4.5 9.5 9 14M4.5 9.5H15a5 5 0 0 1 0 10h-4",
  pin: "M8 4h8M9.5 4v6L7 14.5h10L14.5 10V4M12 14.5V21",
  lock: "M5.5 10.5h13V20h-13zM8.5 10.5v-3a3.5 3.5 0 0 1 7 0v3",
  edit: "M4 20l1-4.5L16 4.5 19.5 8l-11 11zM13.5 7l3.5 3.5",
  supersede: "M5 4v7a4 4 0 0 0 4 4h10M15 11l4 4-4 4",
  trash: "M4.5 7h15M9.5 7V4.5h5V7M6.5 7l1 13h9l1-13",
  wrong: `${circle(12, 12, 8.5)}M6 6l12 12`,
  lessons: "M9.5 20.5h5M9.5 17v-1.5a6 6 0 1 1 5 0V17z",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  check: "M5 12.5l4.5 4.5L19 7.5",
  alert: "M12 4l9 15.5H3zM12 10v4M12 16.8h.01",
  theme: "M19.5 14.5a8 8 0 1 1-10-10 7 7 0 0 0 10 10z",
  keys: "M3 6.5h18v11H3zM7 10h.01M10.3 10h.01M13.7 10h.01M17 10h.01M8 14h8",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
