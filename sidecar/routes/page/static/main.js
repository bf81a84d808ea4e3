// Draws the page for the state in its URL.

import { byId } from "./dom.js";
import { forgetFields } from "./fields.js";
import { box, offerIndices, onChoice, showChoices } from "./form.js";
import { showHeading } from "./heading.js";
import { closeHits, showHits } from "./hits.js";
import { largestWithText, listIndices } from "./indices.js";
import { listenForKeys } from "./keys.js";
import { showMap } from "./map.js";
import { hideNotice, showError, showNoHits, showSilence, showWait, showWelcome } from "./notice.js";
import { arrive, leave } from "./place.js";
import { search } from "./search.js";
import { current, follow, link, settle } from "./state.js";
import { gapIn, showStatus } from "./status.js";
import { nodesOf } from "./topics.js";
import { showTree } from "./tree.js";

// After this many milliseconds the page says that there is no answer. It does not give up: the viewer may be typing a
// password into the browser's prompt.
const PATIENCE = 5000;

const main = document.querySelector("main");
let running = new AbortController();
let listed = null;

async function show(asked) {
  running.abort(); // a slow answer must not overwrite a newer one
  const { signal } = (running = new AbortController());
  leave();
  main.ariaBusy = "true";
  box.value = asked.q ?? "";
  showChoices(asked);
  document.title = [...asked.topics.toReversed(), asked.q, "antfacets"].filter(Boolean).join(" · ");
  if (byId("results").hidden) showWait(asked);
  const silence = setTimeout(() => signal.aborted || showSilence(current()), PATIENCE);
  try {
    const state = await withIndex(asked, signal);
    const found = state.q === null ? null : await search(state, signal);
    if (signal.aborted) return;
    if (found) showResults(found, state);
    else showWelcome(state);
  } catch (failure) {
    if (signal.aborted) return;
    showError(failure, current());
  } finally {
    clearTimeout(silence);
  }
  arrive(current());
  main.ariaBusy = "false";
}

/** Offers the indices, once, and chooses one if the URL names none. */
async function withIndex(asked, signal) {
  if (!listed) {
    listed = await listIndices(signal);
    offerIndices(listed.map(({ name }) => name));
  }
  const state = { ...asked, index: asked.index || (await largestWithText(listed, signal)) };
  signal.throwIfAborted();
  if (state.index !== asked.index) settle(state);
  showChoices(state);
  return state;
}

function showResults(found, state) {
  const { reply } = found;
  if (!reply.hits.total.value && !state.topics.length) return showNoHits(state, gapIn(reply));
  const nodes = nodesOf(reply, state);
  hideNotice();
  showStatus(found, nodes, state);
  showTree(nodes, state);
  showMap(nodes, state);
  showHeading(reply.hits.total, nodes, state);
  showHits(reply.hits, nodes, state);
}

/** Undoes the last step: the opening of hits, or else the choice of a topic. False if there is none. */
function stepBack() {
  if (closeHits()) return true;
  const state = current();
  if (state.topics.length) go(link(state, { topics: state.topics.slice(0, -1) }));
  return state.topics.length > 0;
}

const go = follow(show);
onChoice((chosen, { submitted }) => {
  forgetFields(); // the mapping may have grown
  const hasSearch = submitted || chosen.q || current().q !== null;
  go(link(current(), { ...chosen, topics: [], ...(!hasSearch && { q: null }) }));
});
listenForKeys(stepBack);
if (current().q === null) box.focus();
