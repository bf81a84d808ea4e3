// Keyboard shortcuts. All else is links, buttons and form fields, which Tab and Enter reach.

import { box } from "./form.js";
import { current } from "./state.js";
import { rows } from "./tree.js";

export function listenForKeys(stepBack) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const next = nextFocus(event.key, event.target);
    const isEscape = event.key === "Escape";
    const isTyping = event.target === box && box.value !== (current().q ?? "");
    if (isEscape && !isTyping) stepBack();
    // Left to the browser, Esc would empty the search box, and an Enter that is held would enter topic after topic.
    if (next || isEscape || (event.key === "Enter" && event.repeat)) event.preventDefault();
    next?.focus();
    if (next === box) box.select();
  });
}

function nextFocus(key, focused) {
  if (key === "/" && !focused.matches("input")) return box;
  const stops = [box, ...rows()];
  const at = stops.indexOf(focused);
  return at < 0 ? null : { ArrowDown: stops[at + 1], ArrowUp: stops[at - 1] }[key];
}
