// The treemap. A topic's area follows its count, and its subtopics lie inside it.

import { byId, counted, element } from "./dom.js";
import { keepingFocus } from "./place.js";
import { squarify } from "./squarify.js";
import { labelAndCount, pathTo, topicLink } from "./topics.js";

const STRETCH = 1.7;
const LONG_WORD = /\S{15}/; // may be broken over two lines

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
    // Only the browser knows whether a name fits. One that does not gets the room of its subtopics, or else is left out.
    for (let shown = nodes; shown;) {
      map.replaceChildren(
        ...layOut(shown, whole).map(([node, box]) =>
          element("div", { className: chosen && chosen.key !== node.key ? "faded" : "" }, ...tiles(node, box, state)),
        ),
      );
      const cut = [...map.querySelectorAll(".tile")].findLast((one) => !fitName(one));
      shown = cut && without(shown, cut.dataset.key, cut.matches(".parent"));
    }
  };
  draw();
}

/** Makes a tile's name smaller if it is too long. Returns whether it then fits. */
function fitName(made) {
  const name = made.firstChild;
  const fits = () => name.scrollWidth <= name.clientWidth && name.offsetHeight <= made.clientHeight;
  if (!fits()) made.classList.add(...(LONG_WORD.test(name.textContent) ? ["tight", "breaking"] : ["tight"]));
  return fits();
}

const without = (nodes, key, onlyItsParts) =>
  nodes
    .filter((node) => onlyItsParts || node.key !== key)
    .map((node) => ({ ...node, children: node.key === key ? [] : without(node.children, key, onlyItsParts) }));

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
