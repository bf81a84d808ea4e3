// Says how the topics came about, and which request made them.

import { byId, counted, element } from "./dom.js";

export function showStatus({ target, request, reply }) {
  const { topics, _shards: shards } = reply;
  const facts = topics
    ? [
        topics.reason,
        topics.window && `${counted(topics.buckets.length, "topic")} in the top ${counted(topics.window, "hit")}`,
        `${topics.took} ms added to a search of ${reply.took} ms`,
        topics.algorithm,
      ]
    : ["The reply has no topics."];
  if (shards?.failed) facts.push(`${shards.failed} of ${counted(shards.total, "shard")} failed, so hits are missing`);
  const badge = topics ? element("span", { className: `badge ${topics.status}` }, topics.status) : "";
  byId("status").replaceChildren(badge, ...facts.filter(Boolean).flatMap((fact) => [" ", element("span", {}, fact)]));

  const json = JSON.stringify(request, null, 2).replace(/\p{Co}/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
  byId("request").querySelector("pre").textContent = `POST ${target.pathname}${target.search}\n${json}`;
}
