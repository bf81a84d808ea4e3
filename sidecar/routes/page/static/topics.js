// The topics of a reply, as the nodes that the tree, the map and the hits all draw.

import { element } from "./dom.js";
import { link } from "./state.js";

const OTHER = "_other";

// Neighbours in this list are far apart on the colour wheel.
const HUES = [255, 160, 55, 340, 205, 110, 300, 20, 180, 85, 275, 135];

export const hitKey = (hit) => JSON.stringify([hit._index, hit._id]);

export const labelOf = (key) => (key === OTHER ? "Other" : key);

/** The topics' `status`, and the `reason` for it. */
export const summaryOf = (reply) => reply.topics ?? reply.aggregations?.topics?.meta?.topics;

/** Whether the topics were all found, so that an empty list means that there are none. */
export const areComplete = ({ reply, gap }) => summaryOf(reply)?.status === "complete" && !gap;

export function nodesOf({ topics, aggregations }, state) {
  const node = (bucket, hue) => ({
    key: bucket.key,
    label: labelOf(bucket.key),
    count: bucket.doc_count,
    background: bucket.bg_count, // known only for rising topics
    hue,
    hits: new Set(bucket.hits?.map(hitKey)), // known only for the top hits
    children: (bucket.topics ?? []).map((part) => node(part, hue)),
  });
  // All matches repeats the chosen topics, which the page shows as a trail.
  const isInTrail = ({ key }) => state.mode === "all" && state.topics.includes(key);
  const buckets = topics?.buckets ?? aggregations?.topics.buckets.filter((bucket) => !isInTrail(bucket));
  const nodes = (buckets ?? []).map((bucket, at) => node(bucket, HUES[at % HUES.length]));
  return nodes.length && topics?.other.doc_count ? [...nodes, node({ key: OTHER, ...topics.other }, null)] : nodes;
}

/** The nodes from the top down to the one with this key. Empty if there is none. */
export function pathTo(nodes, key) {
  for (const node of nodes) {
    const below = pathTo(node.children, key);
    if (node.key === key || below.length) return [node, ...below];
  }
  return [];
}

/** A link in a topic's colour that selects it, or lets it go if it is selected. */
export function topicLink(node, state, className, ...children) {
  const selected = state.topics.includes(node.key);
  const kept = state.mode === "all" ? state.topics : [];
  const href = link(state, { topics: selected ? [] : [...kept, node.key] });
  const made = element("a", { href, className: `topic ${className}` }, ...children);
  if (selected) made.ariaCurrent = "true";
  made.dataset.key = node.key;
  if (node.hue === null) made.classList.add("grey");
  else made.style.setProperty("--hue", node.hue);
  return made;
}

export const labelAndCount = (node) => [
  element("span", { className: "label", dir: "auto" }, node.label),
  " ",
  element("span", { className: "count" }, node.count.toLocaleString("en")),
];
