// Keeps the viewer's place while the page is drawn again: the scroll position, the opened hits and the focus.

import { byId } from "./dom.js";
import { openedHits } from "./hits.js";

const ROOM_FOR_A_HIT = 120; // pixels below the heading

// The browser would restore the position before the hits have come, on a page of another height.
history.scrollRestoration = "manual";

const places = new Map(); // by entry of the history
let shown = null; // the entry whose hits are on the screen, and its state
let focus = null;

// An entry's own state outlives a reload, but can only be written while the entry is the current one.
addEventListener("scrollend", () => {
  if (shown?.entry === history.state?.entry && isOnScreen())
    history.replaceState({ ...history.state, place: here() }, "");
});

/** Call before a move. */
export function leave() {
  if (isOnScreen()) places.set(shown.entry, here());
  if (document.activeElement !== document.body) focus = whereIs(document.activeElement);
}

/** Call when a state has been drawn. Goes back to where the viewer was in it, or else to what is new. */
export function arrive(state) {
  if (!history.state) history.replaceState({ entry: Math.random() }, "");
  const place = places.get(history.state.entry) ?? history.state.place;
  const before = shown?.state;
  shown = { entry: history.state.entry, state };
  if (place) {
    for (const key of place.opened) byKey(byId("hits"), key)?.click();
    scrollTo(0, place.top);
  } else if (["q", "index", "algorithm", "mode"].some((part) => state[part] !== before?.[part])) {
    scrollTo(0, 0);
  } else if (state.page !== before.page && String(state.topics) === String(before.topics)) {
    reveal(byId("heading"));
  } else if (String(state.topics) !== String(before.topics) || state.mode !== "rising") {
    reveal(startOfNews(state));
  }
  refocus(focus);
}

/** Scrolls to `start`, unless it and the first hit are both in view. */
function reveal(start) {
  const top = (one) => one.getBoundingClientRect().top;
  if (top(start) < 0 || top(byId("heading")) > innerHeight - ROOM_FOR_A_HIT) start.scrollIntoView();
}

/** The first thing that a choice of topic has changed. On a phone the topics stand above the hits, not beside them. */
function startOfNews({ mode }) {
  const isAbove = getComputedStyle(byId("topics")).position === "static";
  const withParts = byId("tree").querySelector("li:has([aria-current]):has(ul) > a");
  const first = { rising: byId("chart"), all: isAbove && byId("topics"), top: isAbove && withParts }[mode];
  return first && first.checkVisibility() ? first : byId("heading");
}

/** Runs `draw`, which replaces elements, and gives the focus to the one that stands for the one that had it. */
export function keepingFocus(draw) {
  const had = whereIs(document.activeElement);
  draw();
  refocus(had);
}

const isOnScreen = () => shown && !byId("results").hidden;

const here = () => ({ top: scrollY, opened: openedHits().map((opener) => opener.dataset.key) });

const whereIs = (focused) =>
  focused.closest("main") && { group: focused.closest("#tree, #map, #lengths, #steps"), key: focused.dataset.key };

function refocus(had) {
  if (!had || (document.activeElement !== document.body && document.activeElement.checkVisibility())) return;
  const { group, key } = had;
  const stands = [group && byKey(group, key), group?.querySelector("a[href]"), ...document.querySelectorAll("main h1")];
  stands.find((one) => one?.checkVisibility())?.focus({ preventScroll: true });
}

const byKey = (group, key) =>
  [...group.querySelectorAll(":is([href], button)[data-key]")].find((one) => one.dataset.key === key);
