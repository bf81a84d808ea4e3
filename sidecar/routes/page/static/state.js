// All of the page's state is in its URL, so that Back, reloading and shared links work.

export function current() {
  const params = new URLSearchParams(location.search);
  const topics = params.getAll("topic").filter(Boolean);
  // A link with a topic and no mode was made by release 0.1.0, which knew only the top hits.
  const mode = ["top", "all"].find((name) => name === params.get("mode")) ?? (topics.length ? "top" : "all");
  return {
    q: params.get("q"), // null before any search; empty for all documents
    index: params.get("index") ?? "",
    algorithm: params.get("algorithm") ?? "",
    mode,
    topics: mode === "top" ? topics.slice(0, 1) : [...new Set(topics)], // the chosen keys, outermost first
    page: Math.max(1, Number.parseInt(params.get("page"), 10) || 1),
  };
}

/** The link to a state that differs from `state` in `changes`. Any change leads back to the first page. */
export function link(state, changes) {
  const { q, topics, page, ...rest } = { ...state, page: 1, ...changes };
  const pairs = [...Object.entries(rest), ...topics.map((key) => ["topic", key]), ["page", page > 1 && page]];
  const given = pairs.filter(([, value]) => value);
  return `?${new URLSearchParams(q === null ? given : [["q", q], ...given])}`;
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
  addEventListener("click", (event) => {
    const href = event.target.closest("a[href^='?']")?.getAttribute("href");
    if (!href || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(href);
  });
  show(current());
  return go;
}
