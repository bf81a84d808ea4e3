// The indices that the viewer can choose from, and the one to start with.

import { lookUp, url } from "./api.js";
import { mappingOf } from "./fields.js";

const INDICES_TRIED = 20;
const COUNTED_PER_SHARD = 1_000_000; // keeps the count quick on a cluster of any size

/** Each name that can be searched, with the indices that hold its documents. None for a viewer who may not list. */
export async function listIndices(signal) {
  const found = (await lookUp(url("", "_resolve/index/*"), null, signal)) ?? {};
  return [found.indices, found.aliases, found.data_streams]
    .flatMap((kind) => kind ?? [])
    .filter(({ name }) => !name.startsWith("."))
    .map(({ name, backing_indices: parts }) => ({ name, parts: parts ?? [name] }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** The name of the largest index that has text, or else of the largest. A search counts what the viewer may read. */
export async function largestWithText(listed, signal) {
  if (listed.length < 2) return listed[0]?.name ?? "";
  const aggs = { indices: { terms: { field: "_index", size: 1000 } } };
  const body = { size: 0, terminate_after: COUNTED_PER_SHARD, timeout: "2s", aggs };
  const counted = await lookUp(url("", "_search", { ignore_unavailable: true }), body, signal);
  const counts = new Map(counted?.aggregations?.indices.buckets.map((bucket) => [bucket.key, bucket.doc_count]));
  const size = ({ parts }) => parts.reduce((total, part) => total + (counts.get(part) ?? 0), 0);
  const names = listed.toSorted((a, b) => size(b) - size(a)).map(({ name }) => name);
  for (const name of names.slice(0, INDICES_TRIED)) {
    if ((await mappingOf(name, signal)).fields.some((field) => field.isText)) return name;
  }
  return names[0];
}
