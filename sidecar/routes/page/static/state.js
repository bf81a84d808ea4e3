// All of the page's state is in its URL, so that Back, reloading and shared links work.

export function current() {
  const params = new URLSearchParams(location.search);
  return {
    q: params.get("q"), // null before any search; empty for all documents
    index: params.get("index") ?? "",
    algorithm: params.get("algorithm") ?? "",
    topic: params.get("topic") ?? "",
    page: Math.max(1, Number.parseInt(params.get("page"), 10) || 1),
  };
}

/** The link to a state that differs from `state` in `changes`. Any change leads back to the first page. */
export function link(state, changes) {
  const { q, page, ...rest } = { ...state, page: 1, ...changes };
  const pairs = Object.entries({ ...rest, page: page > 1 && page }).filter(([, value]) => value);
  return `?${new URLSearchParams(q === null ? pairs : [["q", q], ...pairs])}`;
}

/** Calls `show` now and after each move. Returns the function that moves to a link. */
export function follow(show) {
  function go(href) {
    if (href !== location.search) history.pushState(null, "", href);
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
