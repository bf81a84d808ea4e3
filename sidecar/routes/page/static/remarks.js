// The lines above the topics that say what is amiss, or how the words were matched, and what can be done about it.

import { button, byId, counted, element } from "./dom.js";
import { again, link } from "./state.js";
import { stamp } from "./times.js";
import { areComplete, summaryOf } from "./topics.js";

const NAMES_TOLD = 3;
const LOW_CONFIDENCE = 0.65; // the sidecar's `confidence` in a list of topics goes from 0 to 1
const FEW_FOR_A_TREND = 30;
const LASTING = /the setting|no text|cannot be searched/; // reasons for which asking again would not help

const SOME_WORDS = "These are the best hits with some of the words.";
const BASELINE =
  "These are the labels of the 2007 paper’s algorithm, kept as a baseline. They are often untrue: " +
  "most of a topic’s hits may have nothing to do with its name.";

export const UNKNOWN_SIGNS =
  'The signs * ~ ( ) were ignored, and AND, OR and NOT are only words. You can use "a phrase", -word and a | b.';
export const WITHOUT_FIELDS = "The list of fields could not be loaded, so nested fields and keywords may be left out.";

export function showRemarks(found, nodes, state) {
  const lines = [...aboutHits(found, state), ...aboutTopics(found, nodes, state), ...aboutPeriod(found, state)];
  byId("remarks").replaceChildren(...lines.filter(Boolean));
}

export const leftOutText = (fields) =>
  fields.length > 0 &&
  `The search left out ${counted(fields.length, "field")} (${some(fields)}), as there are too many for this many words.`;

const some = (fields) =>
  [...fields.slice(0, NAMES_TOLD).map(({ name }) => name), ...(fields.length > NAMES_TOLD ? ["…"] : [])].join(", ");

const warning = (text, action, href) => element("p", {}, text, action && button(href, action));
const note = (...parts) => Object.assign(warning(...parts), { className: "note" });
const verdict = (text) => Object.assign(note(text), { id: "verdict" }); // on the topics' quality

function aboutHits({ gap, words, takenWhole, leftOut, mappingFailure, hasUnknownSigns }, state) {
  const matching = (match) => link(state, { match, topics: [] });
  return [
    gap && warning(`Results are missing. ${gap}`, "Try again", again(state)),
    mappingFailure && warning(`Results may be missing. ${WITHOUT_FIELDS}`, "Try again", again(state)),
    hasUnknownSigns && note(UNKNOWN_SIGNS),
    leftOut.length > 0 && warning(leftOutText(leftOut)),
    words === "only some" && note(gap ? SOME_WORDS : `No document matches every word. ${SOME_WORDS}`),
    words === "some" && note(SOME_WORDS, "Require every word", matching("")),
    words === "few" && note("Few documents have every word.", "Show hits with some of the words", matching("some")),
    takenWhole?.length > 0 &&
      note(`Keywords (${some(takenWhole)}) matched only as a whole.`, "Look inside them too", matching("inside")),
  ];
}

function aboutTopics(found, nodes, state) {
  const { reply, period, gap } = found;
  const { status, reason, confidence, algorithm = state.algorithm } = summaryOf(reply) ?? {};
  const areMissing = ["skipped", "failed"].includes(status);
  const areNone = areComplete(found) && !nodes.length && !period && !state.topics.length;
  if (status === "skipped" && LASTING.test(reason)) return [note(`These hits have no topics: ${reason}.`)];
  const retry = (text) => warning(text, "Try again for topics", again(state));
  const topHits = link(state, { mode: "top", topics: [] });
  return [
    areMissing && retry("These hits came without topics."),
    // All matches needs the index's mapping, which a viewer may not be allowed to read. Top hits does without.
    status === "failed" &&
      state.mode === "all" &&
      warning("The best hits may still have topics.", "Show their topics", topHits),
    status === "capped" && !gap && retry("These topics are unfinished."),
    areNone && verdict("These hits have no clear topics."),
    nodes.length > 0 &&
      confidence < LOW_CONFIDENCE &&
      verdict("Low confidence: these hits have few clear subjects, so the topics may not help much."),
    algorithm === "ants-2007" && warning(BASELINE),
  ];
}

function aboutPeriod(found, state) {
  const { period, overTime } = found;
  if (!period) return [];
  const ahead = `${counted(period.ahead, "hit")} with a date in the future ${period.ahead === 1 ? "is" : "are"} left out.`;
  return [
    state.date && state.date !== period.field && warning(`“${state.date}” holds no dates, so “${period.field}” is used.`),
    !overTime && warning("The charts could not be loaded.", "Try again for charts", again(state)),
    period.ahead > 0 && note(ahead),
    aboutTheRise(found, state),
  ];
}

function aboutTheRise(found, state) {
  const { reply, period, gap } = found;
  if (gap) return null; // what seems to be absent may be in the part that was not searched
  const { name, lastBefore } = period;
  const { doc_count: now, buckets } = reply.aggregations?.topics ?? {};
  if (now === 0) {
    const back = lastBefore === null ? [] : ["Go to the last match", link(state, { until: stamp(lastBefore + 1) })];
    return note(`Nothing matches in this ${name}.`, ...back);
  }
  if (lastBefore === null) {
    const allMatches = link(state, { mode: "all", topics: [] });
    return note(`There is nothing before this ${name} to compare it with.`, "Show the topics of all matches", allMatches);
  }
  if (!areComplete(found) || buckets.length) return null;
  if (now < FEW_FOR_A_TREND) return note("So few hits can hardly show a rise. Try a longer period.");
  return note(`No topic rose by more than chance in this ${name}.`);
}
