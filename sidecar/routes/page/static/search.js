// The page's search. A frontend that wants topics needs no more than `MODES`.

import { call, gapIn, lookUp, url } from "./api.js";
import { matching } from "./matching.js";
import { MARK_END, MARK_START } from "./passage.js";
import { choosePeriod, during } from "./period.js";
import { summaryOf } from "./topics.js";

export const PAGE_SIZE = 10;

const TOPICS_OFFERED = 12;
const RISING_OFFERED = 10;
const ALL = "_topics.all";

const HIGHLIGHT = { pre_tags: [MARK_START], post_tags: [MARK_END], fields: { "*": {} } };
const REFUSALS = { highlight: /max_analy/, _source: /_source is disabled/ }; // one huge field is enough for the first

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

export function search(state, mapping, signal) {
  const target = url(state.index, "_search", {
    topics: state.mode === "top",
    ...(state.algorithm && { "topics.algorithm": state.algorithm }),
  });
  const { fields, vectors } = mapping;
  if (state.mode === "rising" && mapping.failure) throw mapping.failure; // the date fields are unknown
  const page = { from: (state.page - 1) * PAGE_SIZE, size: PAGE_SIZE };
  const extras = { highlight: HIGHLIGHT, ...(vectors.length > 0 && { _source: { excludes: vectors } }) };
  return matching(state, fields, signal, async (query) => {
    const period = state.mode === "rising" ? await choosePeriod(state, fields, query, signal) : null;
    const body = { ...MODES[state.mode](query, state, period), ...page };
    const found = await (period && body.post_filter ? sendApart : send)(target, body, extras, signal);
    return { ...found, gap: found.gap || period?.gap, query, period, fields, mappingFailure: mapping.failure };
  });
}

/** The cluster may refuse one of the `extras`, for the whole search or for a shard. The search then goes without it. */
async function send(target, body, extras, signal) {
  const refusedIn = (text) => Object.keys(extras).find((name) => REFUSALS[name].test(text));
  const without = (refused) => {
    const others = Object.entries(extras).filter(([name]) => name !== refused);
    return send(target, body, Object.fromEntries(others), signal);
  };
  const request = { ...body, ...extras };
  try {
    const reply = await call(target, request, signal);
    const refused = refusedIn(JSON.stringify(reply._shards));
    return refused ? without(refused) : { target, request, reply, gap: gapIn(reply) };
  } catch (failure) {
    if (!refusedIn(failure.message)) throw failure;
    return without(refusedIn(failure.message));
  }
}

/** A selected topic is always a bucket, whether it rose or not. So what rose is asked for without the selection. */
async function sendApart(target, { aggs, ...forHits }, extras, signal) {
  const [found, risen] = await Promise.all([
    send(target, forHits, extras, signal),
    call(target, { query: forHits.query, aggs, size: 0, track_total_hits: true }, signal),
  ]);
  return { ...found, reply: { ...found.reply, aggregations: risen.aggregations }, gap: found.gap || gapIn(risen) };
}

/** How many matches are in none of these topics. Topics overlap, so their counts do not tell. */
export async function countOutside({ request }, keys, state, signal) {
  const query = { bool: { filter: request.query, must_not: { terms: { [ALL]: keys } } } };
  const reply = await lookUp(url(state.index, "_count"), { query }, signal);
  return reply?._shards.failed ? undefined : reply?.count;
}

/** The count in each of the period's bars: of `all` matches, and `byKey`. Null if the cluster could not count them all. */
export async function countOverTime({ query, period }, keys, state, signal) {
  const ranges = period.bars.map((bar) => during({ ...bar, field: period.field }));
  const bars = { filters: { filters: ranges } }; // OpenSearch's `date_range` counts nothing in a `date_nanos` field
  const topics = { terms: { field: ALL, include: keys, size: keys.length }, aggs: { bars } };
  const body = { size: 0, query: background(query, period), aggs: { bars, ...(keys.length && { topics }) } };
  const reply = await lookUp(url(state.index, "_search"), body, signal, []);
  if (!reply?.aggregations || gapIn(reply) || summaryOf(reply)?.status === "failed") return null;
  const counts = (holder) => holder?.bars.buckets.map((bar) => bar.doc_count) ?? ranges.map(() => 0);
  const bucketOf = (key) => reply.aggregations.topics.buckets.find((one) => one.key === key);
  return { all: counts(reply.aggregations), byKey: new Map(keys.map((key) => [key, counts(bucketOf(key))])) };
}
