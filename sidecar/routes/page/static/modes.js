// The switch between the kinds of topics.

import { byId, element } from "./dom.js";
import { box } from "./form.js";
import { again, link, searchFor } from "./state.js";

const MODES = {
  all: ["All matches", "Topics are counted in every match. A click finds the topics inside one."],
  top: ["Top hits", "The best hits are sorted into topics and subtopics."],
  rising: ["Rising", "The topics that are more common in a period than they were before it."],
};

// The links are made once, so that a click or the focus outlasts an answer that comes meanwhile.
const links = Object.entries(MODES).map(([mode, [name, title]]) => {
  const made = element("a", { title }, name);
  made.dataset.key = mode;
  return made;
});
byId("modes").append(...links);

/** The links search for what is in the box, whether or not that has been asked for yet. */
export function showModes(state, hasDates) {
  const typed = box.value === state.q ? state : searchFor(state, box.value, state.index);
  for (const one of links) {
    const mode = one.dataset.key;
    one.setAttribute("href", mode === state.mode ? again(typed) : link(typed, { mode, topics: [] }));
    one.ariaCurrent = mode === state.mode ? "true" : null;
    one.hidden = mode === "rising" && mode !== state.mode && !hasDates;
  }
}
