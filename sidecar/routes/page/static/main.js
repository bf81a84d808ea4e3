// Draws the page for the state in its URL.

import { indices } from "./api.js";
import { byId } from "./dom.js";
import { box, offerIndices, onChoice, showChoices } from "./form.js";
import { showHits } from "./hits.js";
import { listenForKeys } from "./keys.js";
import { showMap } from "./map.js";
import { hideNotice, showError, showNoHits, showWait, showWelcome } from "./notice.js";
import { search } from "./search.js";
import { current, follow, link } from "./state.js";
import { showStatus } from "./status.js";
import { nodesOf } from "./topics.js";
import { showTree } from "./tree.js";

const main = document.querySelector("main");
const firstIndex = indices().then(offerIndices);
let running = new AbortController();
let shownPage = current().page;

async function show(asked) {
  running.abort(); // a slow answer must not overwrite a newer one
  const { signal } = (running = new AbortController());
  main.ariaBusy = "true";
  box.value = asked.q ?? "";
  if (asked.q !== null && byId("results").hidden) showWait();
  const fallback = await firstIndex;
  const state = { ...asked, index: asked.index || fallback };
  showChoices(state);
  document.title = [state.topic, state.q, "antfacets"].filter(Boolean).join(" · ");
  try {
    const found = state.q === null ? null : await search(state, signal);
    if (signal.aborted) return;
    if (found) showResults(found, state);
    else showWelcome(state);
  } catch (failure) {
    if (signal.aborted) return;
    showError(failure, state);
  }
  main.ariaBusy = "false";
}

function showResults(found, state) {
  const { hits, topics } = found.reply;
  if (!hits.total.value && !state.topic) return showNoHits(state);
  const nodes = nodesOf(topics);
  hideNotice();
  showStatus(found);
  showTree(nodes, state);
  showMap(nodes, state);
  showHits(hits, nodes, state);
  // A new page of hits, or a topic chosen far down the list, is read from its top.
  if (state.page !== shownPage) byId("heading").focus({ preventScroll: true });
  if (byId("heading").getBoundingClientRect().top < 0) byId("heading").scrollIntoView();
  shownPage = state.page;
}

const go = follow(show);
onChoice((chosen, { submitted }) => {
  const hasSearch = submitted || chosen.q || current().q !== null;
  go(link(chosen, hasSearch ? {} : { q: null }));
});
listenForKeys(() => current().topic && go(link(current(), { topic: "" })));
if (current().q === null) box.focus();

// On a phone the open list would push the hits off the screen.
const narrow = matchMedia("(max-width: 760px)");
const foldTopics = () => (byId("topics").open = !narrow.matches);
narrow.addEventListener("change", foldTopics);
foldTopics();
