// Places a graph's nodes: all repel each other, edges pull, and the middle attracts. The same graph always gets the
// same picture.

const STEPS = 300;
const SPACING = 95;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** `edges` are pairs of indexes. Returns an `{x, y}` for each of `size` nodes, in a shape wider than it is tall. */
export function layOut(size, edges) {
  const nodes = Array.from({ length: size }, (_, index) => {
    const radius = SPACING * Math.sqrt(index);
    return { x: radius * Math.cos(index * GOLDEN_ANGLE), y: radius * Math.sin(index * GOLDEN_ANGLE), dx: 0, dy: 0 };
  });
  const push = (a, b, strength) => {
    const [x, y] = [a.x - b.x, a.y - b.y];
    const factor = strength(Math.max(Math.sqrt(x * x + y * y), 1));
    a.dx += x * factor;
    a.dy += y * factor;
    b.dx -= x * factor;
    b.dy -= y * factor;
  };
  const repulsion = (distance) => (SPACING / distance) ** 2;
  const attraction = (distance) => -distance / SPACING;
  for (let step = 0; step < STEPS; step++) {
    for (const node of nodes) Object.assign(node, { dx: -0.3 * node.x, dy: -0.6 * node.y });
    for (let i = 0; i < size; i++) for (let j = 0; j < i; j++) push(nodes[i], nodes[j], repulsion);
    for (const [from, to] of edges) push(nodes[from], nodes[to], attraction);
    const reach = SPACING * (1 - step / STEPS) ** 2;
    for (const node of nodes) {
      const scale = Math.min(1, reach / (Math.hypot(node.dx, node.dy) || 1));
      node.x += node.dx * scale;
      node.y += node.dy * scale;
    }
  }
  return nodes;
}
