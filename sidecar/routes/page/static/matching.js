// Decides how widely to match: in which fields, whether inside keywords, and whether every word is required.
// The chosen topics play no part, so a click narrows the very search whose topics were shown.

import { gapIn, remembered, url } from "./api.js";
import { everyWord, holdersOfKeys, parse, plainWords, someWords } from "./query.js";

const FEW_HITS = 10;
const SMALL_INDEX = 100_000; // documents. A look inside keywords reads all their values, which is slow in a larger one.

const MAX_CLAUSES = 900; // of the cluster's 1,024, which leaves some for the chosen topics
const TOO_MANY_CLAUSES = /too_many_\w*clauses|maxClauseCount|too many (fields|clauses)/;
const hasTooManyClauses = (reply) => TOO_MANY_CLAUSES.test(JSON.stringify(reply._shards));

/**
 * Calls `run` with the query, and adds to its result what the page must tell about the matching.
 * Each word makes a clause for each field. If the cluster finds that too many, only the likeliest fields are searched.
 */
export async function matching(state, fields, signal, run) {
  const parts = parse(state.q);
  const words = state.q.match(/[\p{L}\p{N}]+/gu)?.length ?? 1;
  const worded = fields.filter((field) => field.isText || field.isKeyword);
  let scope = { fields };
  for (let room = Math.min(worded.length, Math.floor(MAX_CLAUSES / words)); ; room = Math.floor(room / 2)) {
    const { query, ...how } = await widen(parts, scope, state, signal);
    try {
      const found = await run(query);
      if (!room || !hasTooManyClauses(found.reply)) {
        const leftOut = scope.narrowed ? worded.slice(scope.fields.length) : [];
        return { ...found, ...how, gap: found.gap || how.gap, leftOut, hasUnknownSigns: parts.hasUnknownSigns };
      }
    } catch (failure) {
      if (!room || !TOO_MANY_CLAUSES.test(failure.details)) throw failure;
    }
    scope = { fields: worded.slice(0, room), narrowed: true };
  }
}

/** The first query that has hits: every word, then every word inside keywords too, then some of the words. */
async function widen(parts, given, state, signal) {
  let gap = "";
  async function count(query, enough) {
    const reply = await remembered(url(state.index, "_count", { terminate_after: enough }), query && { query }, signal);
    if (!reply || hasTooManyClauses(reply)) return undefined; // no count is better than a false 0
    gap ||= gapIn(reply);
    return reply.count;
  }
  const holders = holdersOfKeys(parts, given);
  const scope = { ...given, hasOneHolder: holders && (await count(holders, 2)) === 1 };
  const every = (inside) => everyWord(parts, { ...scope, inside });

  const keywords = state.q.trim() ? scope.fields.filter((field) => field.isKeyword) : [];
  const inside =
    !keywords.length ||
    state.match === "inside" ||
    (await count(null, SMALL_INDEX)) < SMALL_INDEX ||
    (await count(every(false), FEW_HITS)) === 0;
  const withEveryWord = plainWords(parts).length > 1 ? await count(every(inside), FEW_HITS) : undefined;
  if (withEveryWord === 0 || (withEveryWord && state.match === "some")) {
    return { query: someWords(parts, { ...scope, inside }), words: withEveryWord ? "some" : "only some", gap };
  }
  return {
    query: every(inside),
    words: withEveryWord < FEW_HITS ? "few" : "every",
    takenWhole: inside ? [] : keywords,
    gap,
  };
}
