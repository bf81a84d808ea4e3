// The lines above the topics that say what is amiss, or how the words were matched, and what can be done about it.

import { button, byId, counted, element } from "./dom.js";
import { again, link } from "./state.js";
import { summaryOf } from "./topics.js";

const NAMES_TOLD = 3;
const FEW_FOR_A_TREND = 30;
const LASTING = /the setting|no text|cannot be searched/; // reasons for which asking again would not help

const BASELINE =
  "These are the labels of the 2007 paper’s algorithm, kept as a baseline. They are often untrue: " +
  "most of a topic’s hits may have nothing to do with its name.";

export function showRemarks(found, state) {
  const lines = [...aboutHits(found, state), ...aboutTopics(found, state), aboutPeriod(found)];
  byId("remarks").replaceChildren(...lines.filter(Boolean));
}

/** Says what a search left out, if anything. A shard that no node holds is not always counted as failed. */
export function gapIn({ _shards: shards, _clusters: clusters, timed_out: timedOut }) {
  const missing = Math.max(shards.failed, shards.total - shards.successful);
  if (missing) return `Part of the index could not be searched (${missing} of ${counted(shards.total, "shard")}).`;
  if (clusters?.skipped) return "A remote cluster could not be searched.";
  return timedOut ? "The search ran out of time before it had seen every document." : "";
}

export const leftOutText = (fields) =>
  fields.length > 0 &&
  `The search left out ${counted(fields.length, "field")} (${some(fields)}), as there are too many for this many words.`;

const some = (fields) =>
  [...fields.slice(0, NAMES_TOLD).map(({ name }) => name), ...(fields.length > NAMES_TOLD ? ["…"] : [])].join(", ");

const warning = (text, action, href) => element("p", {}, text, action && button(href, action));
const note = (...parts) => Object.assign(warning(...parts), { className: "note" });

function aboutHits({ reply, words, takenWhole, leftOut }, state) {
  const gap = gapIn(reply);
  const matching = (match) => link(state, { match, topics: [] });
  return [
    gap && warning(`Results are missing. ${gap}`, "Try again", again(state)),
    leftOut.length > 0 && warning(leftOutText(leftOut)),
    words === "only some" && note("No document has every word. These are the best hits with some of the words."),
    words === "some" && note("These are the best hits with some of the words.", "Require every word", matching("")),
    words === "few" && note("Few documents have every word.", "Show hits with some of the words", matching("some")),
    takenWhole?.length > 0 &&
      note(`Keywords (${some(takenWhole)}) matched only as a whole.`, "Look inside them too", matching("inside")),
  ];
}

function aboutTopics({ reply }, state) {
  const { status, reason, algorithm = state.algorithm } = summaryOf(reply) ?? {};
  const areMissing = ["skipped", "failed"].includes(status);
  if (status === "skipped" && LASTING.test(reason)) return [note(`These hits have no topics: ${reason}.`)];
  const retry = (text) => warning(text, "Try again for topics", again(state));
  const topHits = link(state, { mode: "top", topics: [] });
  return [
    areMissing && retry("These hits came without topics."),
    // All matches needs the index's mapping, which a viewer may not be allowed to read. Top hits does without.
    status === "failed" &&
      state.mode === "all" &&
      warning("The best hits may still have topics.", "Show their topics", topHits),
    status === "capped" && !gapIn(reply) && retry("These topics are unfinished."),
    algorithm === "ants-2007" && warning(BASELINE),
  ];
}

function aboutPeriod({ reply, period }) {
  if (!period || summaryOf(reply)?.status !== "complete") return null;
  const { doc_count: now, bg_count: all, buckets } = reply.aggregations.topics;
  if (!now) return note(`Nothing matches in this ${period.name}. Try a longer or an earlier period.`);
  if (all <= now) return note(`There is nothing before this ${period.name} to compare it with.`);
  if (now < FEW_FOR_A_TREND) return note("So few hits can hardly show a rise. Try a longer period.");
  return !buckets.length && note(`No topic rose by more than chance in this ${period.name}.`);
}
