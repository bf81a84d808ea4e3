// The line above the hits: how many there are, and the trail of the chosen topics.

import { byId, counted, element } from "./dom.js";
import { link } from "./state.js";
import { pathTo, topicLink } from "./topics.js";

export function showHeading(total, nodes, state) {
  const count = `${total.relation === "gte" ? "Over " : ""}${counted(total.value, "hit")}`;
  const chosen = state.mode === "top" ? topicAndParents : trail;
  const all = element("a", { href: link(state, { topics: [] }), className: "clear" }, "Show all");
  byId("heading").replaceChildren(count, ...(state.topics.length ? [...chosen(state, nodes), " ", all] : []));
}

function topicAndParents(state, nodes) {
  const [key] = state.topics;
  const path = pathTo(nodes, key).map((node) => topicLink(node, state, "chip", node.label));
  return path.length ? [" in ", ...path] : [` for “${key}”, which is no longer a topic`];
}

/** An earlier step leads back to itself, and the last one lets go of its topic. */
function trail(state) {
  const steps = state.topics.map((key, at, keys) => {
    const isLast = at === keys.length - 1;
    const href = link(state, { topics: keys.slice(0, isLast ? at : at + 1) });
    return element("a", { href, className: "topic chip step", ariaCurrent: isLast ? "true" : null, dir: "auto" }, key);
  });
  return [" in ", ...steps];
}
