// One page of hits, each of which can be opened, and the links to other pages.

import { button, byId, element } from "./dom.js";
import { describe } from "./passage.js";
import { PAGE_SIZE } from "./search.js";
import { fieldList } from "./source.js";
import { link } from "./state.js";
import { timeText } from "./times.js";
import { hitKey, topicLink } from "./topics.js";

const DEEPEST_HIT = 10_000; // the cluster's default for `index.max_result_window`

export function showHits({ reply }, nodes, state) {
  const { hits, total } = reply.hits;
  byId("hits").replaceChildren(...hits.map((hit) => item(hit, nodes, state)));
  const last = Math.ceil(Math.min(total.value, DEEPEST_HIT) / PAGE_SIZE);
  const to = (page, text) => button(link(state, { page }), text);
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

export const openedHits = () =>
  [...byId("hits").querySelectorAll("[aria-expanded=true]")].filter((opener) => opener.checkVisibility());

/** Returns whether any hit was open. The focus moves from a link in a hit's fields to the hit. */
export function closeHits() {
  const opened = openedHits();
  const focused = opened.find((opener) => opener.closest("li").matches(":focus-within"));
  for (const opener of opened) opener.click();
  focused?.focus();
  return opened.length > 0;
}

function item(hit, nodes, state) {
  const { title, passage, reason } = describe(hit, state.q, state.mode === "rising" ? state.topics : []);
  const chips = (level) =>
    level
      .filter((node) => node.hits.has(hitKey(hit)))
      .flatMap((node) => [topicLink(node, state, "chip", node.label), ...chips(node.children)]);
  const opener = element("button", { ariaExpanded: "false", onclick: () => toggle(opener, hit) }, ...title);
  opener.dataset.key = hitKey(hit);
  const source = element("span", { className: "source" }, `${hit._index} / ${hit._id}`);
  const [time] = Object.values(hit.fields ?? {}).flat(); // only Rising asks for a field, which is the date
  const when = time && element("time", {}, timeText(Number(time)));
  return element(
    "li",
    {},
    element("div", {}, element("h2", { dir: "auto" }, opener), ...chips(nodes), when, source),
    element("p", { dir: "auto" }, ...passage),
    reason && element("div", { className: "reason" }, element("span", {}, ...reason)),
  );
}

function toggle(opener, hit) {
  const shown = opener.closest("li").querySelector("dl");
  opener.ariaExpanded = String(!shown);
  if (shown) shown.remove();
  else opener.closest("li").append(fieldList(hit));
}
