// The topics and their subtopics as a list, with counts.

import { byId, element } from "./dom.js";
import { labelAndCount, topicLink } from "./topics.js";

/** `more` gives what else a node's row shows. */
export function showTree(nodes, areComplete, state, more) {
  const list = (level) => {
    const item = (node) => [
      topicLink(node, state, "row", ...labelAndCount(node), ...more(node)),
      node.children[0] && list(node.children),
    ];
    return element("ul", {}, ...level.map((node) => element("li", {}, ...item(node))));
  };
  const inside = state.mode === "all" && state.topics.at(-1);
  const title = state.mode === "rising" ? "Rising topics" : inside ? `Topics in “${inside}”` : "Topics";
  const ifEmpty = areComplete ? "There are none." : "They could not be loaded.";
  byId("tree").replaceChildren(nodes.length ? list(nodes) : element("p", {}, ifEmpty));
  byId("outside").textContent = "";
  byId("topics").querySelector("summary").textContent = title;
  byId("topics").hidden = !nodes.length && title === "Topics";
}

export const rows = () => [...byId("tree").querySelectorAll("a")].filter((row) => row.checkVisibility());
