// One page of hits, with its heading and the links to other pages.

import { byId, counted, element } from "./dom.js";
import { PAGE_SIZE } from "./search.js";
import { link } from "./state.js";
import { describe } from "./text.js";
import { hitKey, pathTo, topicLink } from "./topics.js";

const DEEPEST_HIT = 10_000; // the cluster's default for `index.max_result_window`

export function showHits({ hits, total }, nodes, state) {
  byId("heading").replaceChildren(...heading(total, nodes, state));
  byId("hits").replaceChildren(...hits.map((hit) => item(hit, nodes, state)));
  const last = Math.ceil(Math.min(total.value, DEEPEST_HIT) / PAGE_SIZE);
  const to = (page, text) => element("a", { href: link(state, { page }), className: "button" }, text);
  byId("pages").hidden = last <= 1 && state.page === 1;
  byId("pages").replaceChildren(
    state.page > 1 ? to(Math.min(state.page - 1, last), "Previous") : "",
    element(
      "span",
      {},
      state.page > last ? "Past the last page" : `Page ${state.page} of ${last.toLocaleString("en")}`,
    ),
    state.page < last ? to(state.page + 1, "Next") : "",
  );
}

function heading(total, nodes, state) {
  const count = `${total.relation === "gte" ? "Over " : ""}${counted(total.value, "hit")}`;
  if (!state.topic) return [count];
  const path = pathTo(nodes, state.topic).map((node) => topicLink(node, state, "chip", node.label));
  const named = path.length ? [" in ", ...path] : [` for “${state.topic}”, which is no longer a topic `];
  return [count, ...named, element("a", { href: link(state, { topic: "" }), className: "clear" }, "Show all")];
}

function item(hit, nodes, state) {
  const { title, snippet } = describe(hit);
  const chips = (level) =>
    level
      .filter((node) => node.hits.has(hitKey(hit)))
      .flatMap((node) => [topicLink(node, state, "chip", node.label), ...chips(node.children)]);
  const source = element("span", { className: "source" }, `${hit._index} / ${hit._id}`);
  return element(
    "li",
    {},
    element("div", {}, element("h2", { dir: "auto" }, ...title), ...chips(nodes), source),
    element("p", { dir: "auto" }, ...snippet),
  );
}
