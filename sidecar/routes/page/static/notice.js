// What stands in place of results: a welcome, a wait, no hits, or an error.

import { byId, element } from "./dom.js";
import { link } from "./state.js";

const DEMO_QUERIES = ["cell", "star", "bank", "wave", "power"];

const ERRORS = {
  0: ["The sidecar does not answer", "Check that it is running, and that you are online."],
  400: ["The search was refused", "Change the search, the index or the algorithm."],
  401: ["Sign in to search", "The cluster asks for a user name and a password."],
  403: ["You may not search here", "Choose an index that your account can read."],
  404: ["There is no such index", "Choose another index."],
  429: ["The cluster is busy", "Wait a moment."],
  502: ["The cluster cannot be reached", "Check that it is running. “antfacets check” says what to fix."],
  503: ["The search cannot be answered now", "Wait a moment."],
  504: ["The search took too long", "Wait a moment, or narrow the search."],
};

const button = (href, text) => element("a", { href, className: "button" }, text);

export function showWelcome(state) {
  const queries = state.index === "wikipedia" ? DEMO_QUERIES : [];
  show(
    "welcome",
    "See what your hits are about",
    ["Search, and the top hits are sorted into labelled topics. Click a topic to narrow the hits to it."],
    [...queries.map((q) => button(link(state, { q }), q)), button(link(state, { q: "" }), "Browse all documents")],
  );
}

export function showWait() {
  show("wait", "Searching…", [], []);
}

export function showNoHits(state) {
  const place = state.index || "any index";
  if (state.q.trim()) show("empty", `Nothing in ${place} matches “${state.q}”`, ["Try fewer or other words."], []);
  else show("empty", `There are no documents in ${place}`, ["Choose another index."], []);
}

export function showError(failure, state) {
  const [title, cure] = ERRORS[failure.status] ?? ["The search failed", failure.status && `Status ${failure.status}.`];
  const reason = failure.message && element("code", {}, failure.message.slice(0, 500));
  const again = button(link(state, { page: state.page }), "Try again");
  show("error", title, [cure, reason], [again, state.topic && button(link(state, { topic: "" }), "Show all hits")]);
}

export function hideNotice() {
  byId("notice").hidden = true;
  byId("results").hidden = false;
}

function show(kind, title, lines, actions) {
  byId("results").hidden = true;
  Object.assign(byId("notice"), { hidden: false, className: kind }).replaceChildren(
    element("img", { src: "ui/logo.svg", alt: "", width: 56, height: 56 }),
    element("h1", {}, title),
    ...lines.filter(Boolean).map((line) => element("p", {}, line)),
    element("div", {}, ...actions),
  );
}
