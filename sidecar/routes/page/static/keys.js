// Keyboard shortcuts. All else is links and form fields, which Tab and Enter reach.

import { box } from "./form.js";
import { rows } from "./tree.js";

export function listenForKeys(clearTopic) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const isTyping = event.target.matches("input, select");
    const next = nextFocus(event.key, event.target, isTyping);
    if (next) {
      event.preventDefault();
      next.focus();
      if (next === box) box.select();
    } else if (event.key === "Escape" && !isTyping) {
      clearTopic();
    }
  });
}

function nextFocus(key, focused, isTyping) {
  if (key === "/" && !isTyping) return box;
  const stops = [box, ...rows()];
  const at = stops.indexOf(focused);
  return at < 0 ? null : { ArrowDown: stops[at + 1], ArrowUp: stops[at - 1] }[key];
}
