// The topics and their subtopics as a list, with counts.

import { byId, element } from "./dom.js";
import { labelAndCount, topicLink } from "./topics.js";

export function showTree(nodes, state) {
  const list = (level) => {
    const item = (node) => [
      topicLink(node, state, "row", ...labelAndCount(node)),
      node.children[0] && list(node.children),
    ];
    return element("ul", {}, ...level.map((node) => element("li", {}, ...item(node))));
  };
  const focused = byId("tree").querySelector(":focus")?.dataset.key;
  byId("tree").replaceChildren(list(nodes));
  byId("topics").hidden = !nodes.length;
  rows()
    .find((row) => row.dataset.key === focused)
    ?.focus({ preventScroll: true });
}

export const rows = () => [...byId("tree").querySelectorAll("a")];
