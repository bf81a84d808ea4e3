// The page's one search. A frontend that wants topics needs no more than this.

import { call, textFields, url } from "./api.js";
import { isTitle, MARK_END, MARK_START } from "./text.js";

export const PAGE_SIZE = 10;

const MAX_FIELDS = 100; // each word makes a clause for each field, and the cluster limits clauses

export async function search(state, signal) {
  const known = await textFields(state.index);
  const fields = [...known.filter(isTitle), ...known.filter((name) => !isTitle(name))].slice(0, MAX_FIELDS);
  const target = url(state.index, "_search", {
    topics: true,
    ...(state.algorithm && { "topics.algorithm": state.algorithm }),
  });
  const body = {
    query: query(state.q, fields),
    // Selects a topic. The reply's `topics` still describe the search as it was before the click.
    ...(state.topic && { post_filter: { term: { _topics: state.topic } } }),
    from: (state.page - 1) * PAGE_SIZE,
    size: PAGE_SIZE,
  };
  const ask = async (request) => ({ target, request, reply: await call(target, request, signal) });

  // One huge field makes the cluster refuse to highlight, for the whole search or for its shard.
  const highlighted = await ask({ ...body, highlight: highlight(fields) }).catch((failure) => {
    if (!/max_analy/.test(failure.message)) throw failure;
  });
  return highlighted && !highlighted.reply._shards?.failed ? highlighted : ask(body);
}

function query(text, fields) {
  if (!text.trim()) return { match_all: {} };
  const boosted = fields.map((name) => (isTitle(name) ? `${name}^2` : name));
  const options = { default_operator: "and", lenient: true, ...(fields.length && { fields: boosted }) };
  return { simple_query_string: { query: text, ...options } };
}

function highlight(fields) {
  const named = fields.map((name) => [name, isTitle(name) ? { number_of_fragments: 0 } : {}]);
  return {
    pre_tags: [MARK_START],
    post_tags: [MARK_END],
    fragment_size: 240,
    number_of_fragments: 2,
    fields: named.length ? Object.fromEntries(named) : { "*": {} },
  };
}
