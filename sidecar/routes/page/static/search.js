// The page's search. A frontend that wants topics needs no more than `MODES`.

import { call, lookUp, url } from "./api.js";
import { matching } from "./matching.js";
import { MARK_END, MARK_START } from "./passage.js";
import { choosePeriod, during } from "./period.js";

export const PAGE_SIZE = 10;

const TOPICS_OFFERED = 12;
const RISING_OFFERED = 10;
const ALL = "_topics.all";

const HIGHLIGHT = { pre_tags: [MARK_START], post_tags: [MARK_END], fields: { "*": {} } };
const TOO_LONG_TO_HIGHLIGHT = /max_analy/;

const MODES = {
  // A `post_filter` narrows the hits, while the reply's `topics` still describe the search as it was before the click.
  top: (query, { topics: [key] }) => ({ query, ...(key && { post_filter: { term: { _topics: key } } }) }),
  // A filter in `query` drills down: the buckets are the topics inside those that were chosen.
  all: (query, { topics: keys }) => ({
    query: filtered(query, keys.map(holding)),
    aggs: { topics: { terms: { field: ALL, size: TOPICS_OFFERED + keys.length } } },
    track_total_hits: true,
  }),
  // The background has the same words. Without them, all that goes with the words would seem to have risen.
  rising: (query, { topics: [key], q }, period) => ({
    query: filtered(query, [during(period)]),
    ...(key && { post_filter: holding(key) }),
    aggs: {
      topics: {
        significant_terms: { field: ALL, size: RISING_OFFERED, background_filter: background(query, period) },
      },
    },
    ...(!q.trim() && { sort: { [period.field]: { order: "desc", unmapped_type: "date", numeric_type: "date" } } }),
    docvalue_fields: [{ field: period.field, format: "epoch_millis" }],
    track_total_hits: true,
  }),
};

const holding = (key) => ({ term: { [ALL]: key } });
const filtered = (query, filter) => (filter.length ? { bool: { must: query, filter } } : query);
const background = (query, period) => filtered(query, [during({ ...period, start: period.bars[0].start })]);

export function search(state, fields, signal) {
  const target = url(state.index, "_search", {
    topics: state.mode === "top",
    ...(state.algorithm && { "topics.algorithm": state.algorithm }),
  });
  const page = { from: (state.page - 1) * PAGE_SIZE, size: PAGE_SIZE };
  return matching(state, fields, signal, async (query) => {
    const period = state.mode === "rising" ? await choosePeriod(state, fields, query, signal) : null;
    const found = await send(target, { ...MODES[state.mode](query, state, period), ...page }, signal);
    return { ...found, query, period, fields };
  });
}

/** One huge field makes the cluster refuse to highlight, for the whole search or for its shard. */
async function send(target, body, signal) {
  const ask = async (request) => ({ target, request, reply: await call(target, request, signal) });
  const found = await ask({ ...body, highlight: HIGHLIGHT }).catch((failure) => {
    if (!TOO_LONG_TO_HIGHLIGHT.test(failure.message)) throw failure;
  });
  return found && !TOO_LONG_TO_HIGHLIGHT.test(JSON.stringify(found.reply._shards)) ? found : ask(body);
}

/** How many matches are in none of these topics. Topics overlap, so their counts do not tell. */
export async function countOutside({ request }, keys, state, signal) {
  const query = { bool: { filter: request.query, must_not: { terms: { [ALL]: keys } } } };
  const reply = await lookUp(url(state.index, "_count"), { query }, signal);
  return reply?._shards.failed ? undefined : reply?.count;
}

/** The count in each of the period's bars: of `all` matches, and `byKey`. */
export async function countOverTime({ query, period }, keys, state, signal) {
  const ranges = period.bars.map(({ start, end }) => ({ from: String(start), to: String(end) }));
  const bars = { date_range: { field: period.field, format: "epoch_millis", ranges } };
  const topics = { terms: { field: ALL, include: keys, size: keys.length }, aggs: { bars } };
  const body = { size: 0, query: background(query, period), aggs: { bars, ...(keys.length && { topics }) } };
  const found = (await lookUp(url(state.index, "_search"), body, signal))?.aggregations;
  const counts = (holder) => holder?.bars.buckets.map((bar) => bar.doc_count);
  return { all: counts(found), byKey: new Map(found?.topics?.buckets.map((one) => [one.key, counts(one)])) };
}
