// The page's search. A frontend that wants topics needs no more than `MODES`.

import { call, url } from "./api.js";
import { fieldsOf } from "./fields.js";
import { MARK_END, MARK_START } from "./passage.js";
import { contains, queryFor } from "./query.js";

export const PAGE_SIZE = 10;

const TOPICS_OFFERED = 12;
const TOO_LONG_TO_HIGHLIGHT = /max_analy/;

const MODES = {
  // A `post_filter` narrows the hits, while the reply's `topics` still describe the search as it was before the click.
  top: (query, [key]) => ({ query, ...(key && { post_filter: { term: { _topics: key } } }) }),
  // A filter in `query` drills down: the buckets are the topics inside those that were chosen.
  all: (query, keys) => ({
    query: keys.length
      ? { bool: { must: query, filter: keys.map((key) => ({ term: { "_topics.all": key } })) } }
      : query,
    aggs: { topics: { terms: { field: "_topics.all", size: TOPICS_OFFERED + keys.length } } },
    track_total_hits: true,
  }),
};

export async function search(state, signal) {
  const fields = await fieldsOf(state.index, signal);
  const target = url(state.index, "_search", {
    topics: state.mode === "top",
    ...(state.algorithm && { "topics.algorithm": state.algorithm }),
  });
  const page = { from: (state.page - 1) * PAGE_SIZE, size: PAGE_SIZE };
  const run = (query) => send(target, { ...MODES[state.mode](query, state.topics), ...page }, fields, signal);

  const found = await run(queryFor(state.q, fields));
  if (found.reply.hits.total.value || fields.every((field) => field.isText)) return found;
  // The slow look inside keywords is the last resort, and a cluster may forbid it.
  const inside = await run(queryFor(state.q, fields, contains)).catch(() => null);
  return inside?.reply.hits.total.value ? inside : found;
}

/** One huge field makes the cluster refuse to highlight, for the whole search or for its shard. */
async function send(target, body, fields, signal) {
  const ask = async (request) => ({ target, request, reply: await call(target, request, signal) });
  const found = await ask({ ...body, highlight: highlight(fields) }).catch((failure) => {
    if (!TOO_LONG_TO_HIGHLIGHT.test(failure.message)) throw failure;
  });
  return found && !TOO_LONG_TO_HIGHLIGHT.test(JSON.stringify(found.reply._shards)) ? found : ask(body);
}

function highlight(fields) {
  const names = fields.length ? fields.filter((field) => field.isText).map(({ name }) => name) : ["*"];
  return { pre_tags: [MARK_START], post_tags: [MARK_END], fields: Object.fromEntries(names.map((name) => [name, {}])) };
}
