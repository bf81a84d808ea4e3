// Draws the page for the state in its URL.

import { forget } from "./api.js";
import { expectPeriod, onPeriodChoice, showPeriod } from "./controls.js";
import { byId } from "./dom.js";
import { mappingOf } from "./fields.js";
import { box, offerIndices, onChoice, showChoices } from "./form.js";
import { showHeading } from "./heading.js";
import { closeHits, showHits } from "./hits.js";
import { largestWithText, listIndices } from "./indices.js";
import { listenForKeys } from "./keys.js";
import { showMap } from "./map.js";
import { showModes } from "./modes.js";
import { hideNotice, showError, showNoHits, showSilence, showWait, showWelcome } from "./notice.js";
import { dateFields } from "./period.js";
import { arrive, leave } from "./place.js";
import { showRemarks } from "./remarks.js";
import { showChart, trendOf } from "./rising.js";
import { countOutside, countOverTime, search } from "./search.js";
import { again, current, follow, link, searchFor, settle } from "./state.js";
import { showOutside, showStatus } from "./status.js";
import { stamp } from "./times.js";
import { areComplete, labelOf, nodesOf } from "./topics.js";
import { showTree } from "./tree.js";

// After this many milliseconds the page says that there is no answer. It does not give up: the viewer may be typing a
// password into the browser's prompt.
const PATIENCE = 5000;

const main = document.querySelector("main");
let running = new AbortController();
let listed = null;
let before = null; // the state that was last asked for
let hasDates = false;

async function show(asked) {
  running.abort(); // a slow answer must not overwrite a newer one
  const { signal } = (running = new AbortController());
  leave();
  begin(asked);
  const silence = setTimeout(() => signal.aborted || showSilence(current()), PATIENCE);
  try {
    const state = await withIndex(asked, signal);
    const mapping = await mappingOf(state.index, signal);
    signal.throwIfAborted();
    if (!mapping.failure) hasDates = dateFields(mapping.fields).length > 0;
    if (state.q === null) showWelcome(state, hasDates);
    else await showResults(await search(state, mapping, signal), state, signal);
  } catch (failure) {
    if (signal.aborted) return;
    showError(failure, current());
  } finally {
    clearTimeout(silence);
  }
  before = current();
  markStale(false);
  arrive(before);
  main.ariaBusy = "false";
}

/** All that can be shown before there is an answer. */
function begin(asked) {
  const isNewSearch = asked.q !== before?.q || asked.index !== before?.index;
  if (isNewSearch || again(asked) === again(before)) forget(); // the index may have changed
  if (asked.q !== before?.q) box.value = asked.q ?? ""; // any other move leaves what is being typed alone
  if (isNewSearch) markStale(true);
  before = asked;
  main.ariaBusy = "true";
  showChoices(asked);
  showModes(asked, hasDates);
  expectPeriod(asked);
  const view = asked.mode === "rising" && "Rising";
  document.title = [...asked.topics.map(labelOf).reverse(), asked.q, view, "antfacets"].filter(Boolean).join(" · ");
  if (byId("results").hidden) showWait(asked);
}

/** The links among the last search's results would lead back to its words. */
function markStale(isStale) {
  for (const id of ["remarks", "topics", "map", "chart", "found"]) byId(id).inert = isStale;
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

async function showResults(answer, asked, signal) {
  const { reply, period } = answer;
  const hasNoHits = period ? !period.hasMatches : !reply.hits.total.value && !asked.topics.length;
  signal.throwIfAborted();
  if (hasNoHits) return showNoHits(answer, asked);
  const nodes = nodesOf(reply, asked);
  const keys = nodes.map((node) => node.key);
  const overTime = period && (await countOverTime(answer, [...new Set([...keys, ...asked.topics])], asked, signal));
  signal.throwIfAborted();
  const found = { ...answer, overTime };
  const state = period ? { ...asked, period: period.name } : asked;
  if (state.period !== asked.period) settle(state);

  // A link to a topic or a page holds the period's end, so that new documents do not move it.
  const pinned = period ? { ...state, until: stamp(period.end) } : state;
  hideNotice();
  showModes(state, hasDates);
  showPeriod(found, state);
  showStatus(found, nodes);
  showRemarks(found, nodes, state);
  showTree(nodes, areComplete(found), pinned, (node) => (period ? trendOf(node, found) : []));
  showMap(period ? [] : nodes, state);
  showChart(found, nodes, state);
  showHeading(found, nodes, state);
  showHits(found, nodes, pinned);
  if (state.mode === "all" && keys.length) {
    // The hits do not wait for this, and can do without it.
    const tell = (count) => signal.aborted || showOutside(count, reply.hits.total.value);
    countOutside(found, keys, state, signal).then(tell, () => {});
  }
}

/** Undoes the last step: the opening of hits, or else the choice of a topic. */
function stepBack() {
  const state = current();
  if (!closeHits() && state.topics.length) go(link(state, { topics: state.topics.slice(0, -1) }));
}

const go = follow(show);
onChoice(({ q, index, algorithm }, { submitted }) => {
  const state = current();
  const words = submitted || q || state.q !== null ? q : null;
  const isSameSearch = !submitted && words === state.q && index === state.index;
  go(link(isSameSearch ? state : searchFor(state, words, index), { algorithm }));
});
onPeriodChoice(go);
box.addEventListener("input", () => showModes(current(), hasDates));
listenForKeys(stepBack);
if (current().q === null) box.focus();
