// Keyboard shortcuts. All else is links, buttons and form fields, which Tab and Enter reach.

import { box } from "./form.js";
import { rows } from "./tree.js";

/** `stepBack` returns whether there was a step to undo. */
export function listenForKeys(stepBack) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const next = nextFocus(event.key, event.target);
    // Left to the browser, Esc would also empty the search box.
    if (next || (event.key === "Escape" && stepBack())) event.preventDefault();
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
