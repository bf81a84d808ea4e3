// The treemap. A topic's area follows its count, and its subtopics lie inside it.

import { byId, counted, element } from "./dom.js";
import { keepingFocus } from "./place.js";
import { squarify } from "./squarify.js";
import { labelAndCount, pathTo, topicLink } from "./topics.js";

const STRETCH = 1.7;

// In pixels.
const GAP = 4;
const HEADING = 26;
const SMALLEST_PARENT = { width: 110, height: 76 };
const SMALLEST_NAMED = { width: 76, height: 28 };

let draw = () => {};
new ResizeObserver(() => keepingFocus(draw)).observe(byId("map"));

export function showMap(listed, state) {
  const nodes = listed.toSorted((a, b) => b.count - a.count); // “Other” is listed last, whatever its size
  const map = byId("map");
  map.hidden = !nodes.length;
  draw = () => {
    const whole = { left: 0, top: 0, width: map.clientWidth + GAP, height: map.clientHeight + GAP };
    const [chosen] = pathTo(nodes, state.topics[0]);
    map.replaceChildren(
      ...layOut(nodes, whole).map(([node, box]) =>
        element("div", { className: chosen && chosen !== node ? "faded" : "" }, ...tiles(node, box, state)),
      ),
    );
  };
  draw();
}

/** Pairs nodes with boxes. The smallest are left to the tree until each tile has room for its name. */
function layOut(nodes, box) {
  // A narrower box is laid out and then stretched, as tiles that are wider than tall suit their labels.
  const counts = nodes.map((node) => node.count);
  const placed = squarify(counts, { ...box, left: 0, width: box.width / STRETCH }).map((one, at) => [
    nodes[at],
    { ...one, left: box.left + one.left * STRETCH, width: one.width * STRETCH },
  ]);
  if (placed.every(([node, one]) => !node.label || holds(one, SMALLEST_NAMED))) return placed;
  return layOut(
    nodes.toSpliced(
      nodes.findLastIndex((node) => node.label),
      1,
    ),
    box,
  );
}

const holds = (box, { width, height }) => box.width >= width && box.height >= height;

function tiles(node, box, state, depth = 0) {
  const level = ["", "child", "grandchild"][Math.min(depth, 2)];
  if (!node.children.length || !holds(box, SMALLEST_PARENT)) return [tile(node, box, state, level)];
  const inside = {
    left: box.left + GAP,
    top: box.top + HEADING + GAP,
    width: box.width - 2 * GAP,
    height: box.height - HEADING - 2 * GAP,
  };
  // The hits that are in no subtopic keep their share, as bare ground. A large share laid last would make slivers.
  const rest = { count: [...node.hits].filter((hit) => !node.children.some((child) => child.hits.has(hit))).length };
  const all = rest.count > node.children[0].count ? [rest, ...node.children] : [...node.children, rest];
  const parts = all.filter((part) => part.count);
  const inner = layOut(parts, inside).flatMap(([part, one]) =>
    part === rest ? [] : tiles(part, one, state, depth + 1),
  );
  return [tile(node, box, state, `${level} parent`), ...inner];
}

function tile(node, box, state, kind) {
  const made = topicLink(node, state, `tile ${kind}`, element("span", {}, ...labelAndCount(node)));
  made.title = `${node.label}: ${counted(node.count, "hit")}`;
  made.tabIndex = -1; // the tree has the same links, in a better order for the keyboard
  const placed = { ...box, width: Math.max(1, box.width - GAP), height: Math.max(1, box.height - GAP) };
  for (const [side, pixels] of Object.entries(placed)) made.style[side] = `${pixels}px`;
  return made;
}
