// What stands in place of results: a welcome, a wait, no hits, or an error.

import { button, byId, element } from "./dom.js";
import { leftOutText, UNKNOWN_SIGNS, WITHOUT_FIELDS } from "./remarks.js";
import { again, link } from "./state.js";
import { excerpt } from "./text.js";

const DEMO_QUERIES = ["cell", "star", "bank", "wave", "power"];

// The viewer may not be the one who runs the cluster, so these ask nothing that only an operator can do.
const TELL = "Try again in a moment. If it goes on, tell whoever runs this search.";
const ERRORS = {
  0: ["The search cannot be reached", `Check that you are online. ${TELL}`],
  400: ["The search was refused", "Change the search, the index or the algorithm."],
  401: ["Sign in to search", "This search needs a user name and a password, and has not been given the right ones."],
  403: ["You may not search here", "Choose an index that your account can read, or ask for access to this one."],
  404: ["There is no such index", "Choose another index."],
  429: ["The search is busy", TELL],
  502: ["The search is not available right now", TELL],
  503: ["The search cannot be answered right now", TELL],
  504: ["The search took too long", TELL],
};

// By the error's type. Asking again would not help with these.
const LASTING = {
  index_closed_exception: ["This index is closed", "It cannot be searched until it is opened. Choose another index."],
  no_dates: [
    "No dates were found",
    "Rising compares periods, so it needs a date field that has values and that you may read.",
  ],
};

export function showWelcome(state, hasDates) {
  const queries = state.index === "wikipedia" ? DEMO_QUERIES : [];
  show(
    "welcome",
    "See what your hits are about",
    ["Search, and the hits are sorted into labelled topics. Click a topic to narrow the hits to it."],
    [
      ...queries.map((q) => button(link(state, { q }), q)),
      button(link(state, { q: "" }), "Browse all documents"),
      hasDates && button(link(state, { q: "", mode: "rising" }), "See what is rising"),
    ],
  );
}

export function showWait(state) {
  show("wait", state.q === null ? "Loading…" : "Searching…", [], []);
}

export function showSilence(state) {
  const lines = [`This page will show the answer if one comes. ${TELL}`];
  show("error", "The search is not answering", lines, [button(again(state), "Try again")]);
}

export function showNoHits({ leftOut, mappingFailure, hasUnknownSigns, gap: shardGap }, state) {
  const gap = shardGap || (mappingFailure && WITHOUT_FIELDS);
  const advice = "Try fewer or other words. An index may leave out words that are too common, such as “the”.";
  const hints = [leftOutText(leftOut), hasUnknownSigns && UNKNOWN_SIGNS, advice];
  const place = ["", "*"].includes(state.index) ? "any index" : state.index;
  if (gap)
    show("error", "Results are missing", [`${gap} The rest gave no hit.`, TELL], [button(again(state), "Try again")]);
  else if (state.q.trim()) show("empty", `Nothing in ${place} matches “${state.q}”`, hints, []);
  else show("empty", `There are no documents in ${place}`, ["Choose another index."], []);
}

export function showError(failure, state) {
  if (failure.type in LASTING) {
    const [title, cure] = LASTING[failure.type];
    const hits = failure.type === "no_dates" && button(link(state, { mode: "all", topics: [] }), "Show all matches");
    return show("empty", title, [cure], [hits]);
  }
  const [title, cure] = ERRORS[failure.status] ?? ["The search failed", TELL];
  const reason = element("code", {}, excerpt(failure.message || `Status ${failure.status}`, 500));
  // The viewer can act on the reason for a refusal. Any other is there to be passed on.
  const folded = element("details", {}, element("summary", {}, "Technical details"), reason);
  const details = [400, 403, 404].includes(failure.status) ? reason : failure.status !== 0 && folded;
  const actions = [
    button(again(state), failure.status === 401 ? "Sign in" : "Try again"),
    state.topics.length > 0 && button(link(state, { topics: [] }), "Show all hits"),
  ];
  show("error", title, [cure, details], actions);
}

export function hideNotice() {
  byId("notice").hidden = true;
  byId("results").hidden = false;
}

function show(kind, title, lines, actions) {
  byId("results").hidden = true;
  Object.assign(byId("notice"), { hidden: false, className: kind }).replaceChildren(
    element("img", { src: "ui/logo.svg", alt: "", width: 56, height: 56 }),
    element("h1", { tabIndex: -1 }, title),
    ...lines.filter(Boolean).map((line) => (typeof line === "string" ? element("p", {}, line) : line)),
    element("div", {}, ...actions),
  );
}
