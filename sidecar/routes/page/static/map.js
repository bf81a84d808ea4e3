// The treemap. A topic's area follows its count, and its subtopics lie inside it.

import { byId, counted, element } from "./dom.js";
import { squarify } from "./squarify.js";
import { labelAndCount, pathTo, topicLink } from "./topics.js";

const STRETCH = 1.7;

// In pixels.
const GAP = 4;
const HEADING = 26;
const SMALLEST_PARENT = { width: 110, height: 76 };

let draw = () => {};
new ResizeObserver(() => draw()).observe(byId("map"));

export function showMap(listed, state) {
  const nodes = listed.toSorted((a, b) => b.count - a.count); // “Other” is listed last, whatever its size
  const map = byId("map");
  map.hidden = !nodes.length;
  draw = () => {
    const whole = { left: 0, top: 0, width: map.clientWidth + GAP, height: map.clientHeight + GAP };
    const boxes = layOut(nodes, whole);
    const [chosen] = pathTo(nodes, state.topic);
    map.replaceChildren(
      ...nodes.map((node, at) =>
        element("div", { className: chosen && chosen !== node ? "faded" : "" }, ...tiles(node, boxes[at], state)),
      ),
    );
  };
  draw();
}

/** Lays out a narrower box and stretches it, as tiles that are wider than tall suit their labels. */
function layOut(nodes, box) {
  const counts = nodes.map((node) => node.count);
  const boxes = squarify(counts, { ...box, left: 0, width: box.width / STRETCH });
  return boxes.map((one) => ({ ...one, left: box.left + one.left * STRETCH, width: one.width * STRETCH }));
}

function tiles(node, box, state, depth = 0) {
  const level = ["", "child", "grandchild"][Math.min(depth, 2)];
  const hasRoom = box.width >= SMALLEST_PARENT.width && box.height >= SMALLEST_PARENT.height;
  if (!node.children.length || !hasRoom) return [tile(node, box, state, level)];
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
  const boxes = layOut(parts, inside);
  const inner = parts.flatMap((part, at) => (part === rest ? [] : tiles(part, boxes[at], state, depth + 1)));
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
