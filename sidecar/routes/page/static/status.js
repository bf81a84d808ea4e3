// How the topics came about, and which request made them.

import { byId, counted, element } from "./dom.js";
import { summaryOf } from "./topics.js";

export function showStatus({ target, request, reply, period }, nodes) {
  const topics = summaryOf(reply);
  const badge = topics ? element("span", { className: `badge ${topics.status}` }, topics.status) : "";
  const spans = facts(topics, reply, nodes, period)
    .filter(Boolean)
    .flatMap((fact) => [" ", element("span", {}, fact)]);
  byId("status").replaceChildren(badge, ...spans);

  const json = JSON.stringify(request, null, 2).replace(
    /[\ue000\ue001]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16)}`,
  );
  byId("request").querySelector("pre").textContent = `POST ${target.pathname}${target.search}\n${json}`;
}

/** Says, below the list of topics, how many of the hits it leaves out. */
export function showOutside(count, total) {
  if (!count) return;
  const percent = Math.min(99, Math.round((100 * count) / total)) || "under 1";
  const text = `${counted(count, "hit")} (${percent}%) ${count === 1 ? "is" : "are"} in none of these topics.`;
  byId("outside").textContent = text;
}

function facts(topics, reply, nodes, period) {
  if (!topics) return ["The reply has no topics."];
  const time = topics.took === undefined ? "" : `${topics.took} ms added to a search of ${reply.took} ms`;
  if (period) {
    const { doc_count: now, bg_count: all } = reply.aggregations.topics;
    const spanned = Math.round((period.start - period.bars[0].start) / period.length);
    const earlier = spanned > 1 ? counted(spanned, period.name) : period.name;
    const compared = `${counted(now, "hit")}, against ${(all - now).toLocaleString("en")} in the ${earlier} before`;
    return [topics.reason ?? compared, time];
  }
  const found = reply.topics
    ? topics.window && `${counted(topics.buckets.length, "topic")} in the top ${counted(topics.window, "hit")}`
    : !topics.reason && `${counted(nodes.length, "topic")} in ${counted(reply.hits.total.value, "hit")}`;
  return [topics.reason, found, time, topics.algorithm];
}
