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
  const inside = state.mode === "all" && state.topics.at(-1);
  byId("tree").replaceChildren(nodes.length ? list(nodes) : element("p", {}, "There are none."));
  byId("topics").querySelector("summary").textContent = inside ? `Topics in “${inside}”` : "Topics";
  byId("topics").hidden = !nodes.length && !inside;
}

export const rows = () => [...byId("tree").querySelectorAll("a")].filter((row) => row.checkVisibility());
