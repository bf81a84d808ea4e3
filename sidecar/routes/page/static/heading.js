// The line above the hits: how many there are, and the trail of the chosen topics.

import { byId, counted, element } from "./dom.js";
import { link } from "./state.js";
import { spanText } from "./times.js";
import { labelOf, pathTo, topicLink } from "./topics.js";

export function showHeading({ reply, period }, nodes, state) {
  const { total } = reply.hits;
  const count = `${total.relation === "gte" ? "Over " : ""}${counted(total.value, "hit")}`;
  const when = period ? [" ", element("span", { className: "when" }, spanText(period))] : [];
  const all = element("a", { href: link(state, { topics: [] }), className: "clear" }, "Show all");
  const chosen = state.topics.length ? [...trail(state, nodes), ...when, " ", all] : when;
  byId("heading").replaceChildren(count, ...chosen);
}

/** An earlier step leads back to itself, and the last one goes back one step. */
function trail(state, nodes) {
  const step = (key, at) => {
    const href = link(state, { topics: state.topics.slice(0, at + 1) });
    return element("a", { href, className: "topic chip step", dir: "auto" }, key);
  };
  const chip = (node) => topicLink(node, state, "chip", node.label);
  const path = pathTo(nodes, state.topics[0]);
  const steps = path.length || state.mode === "top" ? path.map(chip) : state.topics.map(step);
  if (!steps.length) return [` for “${labelOf(state.topics[0])}”, which is no longer a topic`];
  const back = path.length ? path.slice(-2, -1).map((node) => node.key) : state.topics.slice(0, -1);
  steps.at(-1).setAttribute("href", link(state, { topics: back }));
  steps.at(-1).ariaCurrent = "true";
  return [" in ", ...steps];
}
