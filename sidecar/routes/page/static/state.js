// All of the page's state is in its URL, so that Back, reloading and shared links work.

const NO_PERIOD = { period: "", until: "", date: "" };

export function current() {
  const params = new URLSearchParams(location.search);
  const topics = params.getAll("topic").filter(Boolean);
  // A link with a topic and no mode was made by release 0.1.0, which knew only the top hits.
  const mode = ["top", "all", "rising"].find((name) => name === params.get("mode")) ?? (topics.length ? "top" : "all");
  const ofRising = (name) => (mode === "rising" && params.get(name)) || "";
  return {
    q: params.get("q") ?? (mode === "rising" ? "" : null), // null before any search; empty for all documents
    index: params.get("index") ?? "",
    algorithm: params.get("algorithm") ?? "",
    mode,
    match: params.get("match") ?? "", // a wider search that the viewer asked for
    period: ofRising("period"),
    until: ofRising("until"),
    date: ofRising("date"),
    topics: mode === "all" ? [...new Set(topics)] : topics.slice(0, 1), // the chosen keys, outermost first
    page: Math.max(1, Number.parseInt(params.get("page"), 10) || 1),
  };
}

/** The link to a state that differs from `state` in `changes`. Any change leads back to the first page. */
export function link(state, changes) {
  const { q, topics, page, ...rest } = { ...state, page: 1, ...changes };
  if (rest.mode !== "rising") Object.assign(rest, NO_PERIOD);
  const pairs = [...Object.entries(rest), ...topics.map((key) => ["topic", key]), ["page", page > 1 && page]];
  const given = pairs.filter(([, value]) => value);
  return `?${new URLSearchParams(q === null ? given : [["q", q], ...given])}`;
}

/** The state of a new search, without the choices that were made for the words or the index before it. */
export function searchFor(state, q, index) {
  return { ...state, q, index, match: "", topics: [], page: 1, ...(index !== state.index && NO_PERIOD) };
}

/** The link that asks for the same again. */
export const again = (state) => link(state, { page: state.page });

/** Writes a choice that the page has made for the viewer into the URL, so that Back and a shared link keep it. */
export const settle = (state) => history.replaceState(history.state, "", again(state));

/** Calls `show` now and after each move. Returns the function that moves to a link. */
export function follow(show) {
  function go(href) {
    if (href !== again(current())) history.pushState(null, "", href);
    show(current());
  }
  addEventListener("popstate", () => show(current()));
  ignoreSecondClicks();
  addEventListener("click", (event) => {
    const href = event.target.closest("a[href^='?']")?.getAttribute("href");
    if (!href || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(href);
  });
  show(current());
  return go;
}

/** By the second half of a double click on a topic, something else may lie under the pointer. */
function ignoreSecondClicks() {
  let wasOnTopic = false;
  const check = (event) => {
    if (event.detail <= 1) wasOnTopic = Boolean(event.target.closest("a.topic, #chart a"));
    else if (wasOnTopic) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  for (const type of ["mousedown", "click"]) addEventListener(type, check, { capture: true });
}
