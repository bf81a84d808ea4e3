// The switch between the two kinds of topics, how these came about, what is amiss, and which request made them.

import { button, byId, counted, element } from "./dom.js";
import { again, link } from "./state.js";

const MODES = {
  all: ["All matches", "Topics are counted in every match. A click finds the topics inside one."],
  top: ["Top hits", "The best hits are sorted into topics and subtopics."],
};

const BASELINE = "ants-2007 is the paper’s algorithm as written, kept as a baseline. Expect fewer and rougher topics.";

export function showStatus({ target, request, reply }, nodes, state) {
  const topics = reply.topics ?? reply.aggregations?.topics.meta?.topics;
  byId("modes").replaceChildren(...Object.keys(MODES).map((mode) => modeLink(mode, state)));

  const badge = topics ? element("span", { className: `badge ${topics.status}` }, topics.status) : "";
  const spans = facts(topics, reply, nodes)
    .filter(Boolean)
    .flatMap((fact) => [" ", element("span", {}, fact)]);
  byId("status").replaceChildren(badge, ...spans);
  byId("remarks").replaceChildren(...remarks(topics, reply, state).filter(Boolean));

  const json = JSON.stringify(request, null, 2).replace(
    /[\ue000\ue001]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16)}`,
  );
  byId("request").querySelector("pre").textContent = `POST ${target.pathname}${target.search}\n${json}`;
}

/** Says what a search left out, if anything. A shard that no node holds is not always counted as failed. */
export function gapIn({ _shards: shards, _clusters: clusters, timed_out: timedOut }) {
  const missing = Math.max(shards.failed, shards.total - shards.successful);
  if (missing) return `Part of the index could not be searched (${missing} of ${counted(shards.total, "shard")}).`;
  if (clusters?.skipped) return "A remote cluster could not be searched.";
  return timedOut ? "The search ran out of time before it had seen every document." : "";
}

function modeLink(mode, state) {
  const [name, title] = MODES[mode];
  const isCurrent = mode === state.mode;
  const href = isCurrent ? again(state) : link(state, { mode, topics: [] });
  const made = element("a", { href, title, ariaCurrent: isCurrent ? "true" : null }, name);
  made.dataset.key = mode;
  return made;
}

function facts(topics, reply, nodes) {
  if (!topics) return ["The reply has no topics."];
  const found = reply.topics
    ? topics.window && `${counted(topics.buckets.length, "topic")} in the top ${counted(topics.window, "hit")}`
    : !topics.reason && `${counted(nodes.length, "topic")} in ${counted(reply.hits.total.value, "hit")}`;
  const time = topics.took === undefined ? "" : `${topics.took} ms added to a search of ${reply.took} ms`;
  return [topics.reason, found, time, topics.algorithm];
}

function remarks(topics, reply, state) {
  const remark = (text, action) => element("p", {}, text, action && button(again(state), action));
  const offer = (href) => element("p", {}, "The best hits may still have topics.", button(href, "Show their topics"));
  const gap = gapIn(reply);
  return [
    gap && remark(`Results are missing. ${gap}`, "Try again"),
    ["skipped", "failed"].includes(topics?.status) && remark("These hits came without topics.", "Try again for topics"),
    // All matches needs the index's mapping, which a viewer may not be allowed to read. Top hits does without.
    topics?.status === "failed" && state.mode === "all" && offer(link(state, { mode: "top", topics: [] })),
    topics?.status === "capped" && !gap && remark("These topics are unfinished.", "Try again for topics"),
    state.algorithm === "ants-2007" && remark(BASELINE),
  ];
}
