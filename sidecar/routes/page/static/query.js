// The queries for what was typed. Each asks for the fields `*`, so every index behind an alias is searched by its own
// mapping and analyzers. A `scope` has the `fields` of fields.js, and is `narrowed` if only those may be searched.

import { TOP } from "./fields.js";
import { isIdentifier, isTitle } from "./title.js";

const PART = /-?"[^"]*"(?:~\d+)?|\||[^\s|]+/g;
const OR = "|";
const EXCLUDED = /^-[^-]/;
// Prefixes and near spellings are not offered. An index holds stems, so `empire*` would miss "empire".
const NOT_OFFERED = /(?<=.)(\*+|~\d*)$/;
const GROUPING = /(^|\s)-\(|\([^)]*\|/;
const LUCENE_OPERATOR = /^(AND|OR|NOT)$/;
const TICKET_KEY = /^(#\d+|\p{L}[\p{L}\p{N}]*[-_]\d+|\p{L}+\d{4,})$/u; // `#815`, `OPS-123`, `INC0012345`
const AROUND_A_KEY = /^["'‘([]+|(['’]s)?["'’)\],.:;?!]*$/g;
const SEARCHABLE = /[\p{L}\p{N}\p{Extended_Pictographic}]/u;
// The `english` analyzer keeps these. They are rare in answers, so they would count most: `do` finds MS-DOS.
const ASKING = /^([Ww]h(y|at|en|ere|ich|o)|[Hh]ow|[Dd](o|oes|id)|[Cc](an|ould)|[Ss]hould|I|i|my)$/;

const LONGEST_KEYWORD = 150; // its regular expression must stay under the cluster's 1,000 characters
const NO_LETTER = "[^0-9A-Za-zÀ-ɏͰ-ӿ]";

const MOST_KEYS = 3;
const FIELDS_FOR_THE_TEXT = 16;
const FIELDS_FOR_STOP_WORDS = 4;

/**
 * A part is a word or a quoted phrase. `wanted` has a list of alternatives for each part that is required, as `a | b`
 * gives two. `unwanted` has the parts with a minus. `hasUnknownSigns` says that other operators were typed.
 */
export function parse(typed) {
  const text = typed.trim().replace(/[“”„]/g, '"');
  const parts = text.match(PART)?.filter((part) => part === OR || SEARCHABLE.test(part)) ?? [];
  const [wanted, unwanted] = [[], []];
  for (const [at, part] of parts.entries()) {
    const bare = part.replace(NOT_OFFERED, "");
    if (part === OR) continue;
    if (EXCLUDED.test(bare)) unwanted.push(bare.slice(1));
    else if (parts[at - 1] === OR && wanted.length) wanted.at(-1).push(bare);
    else wanted.push([bare]);
  }
  if (text && !wanted.length && !unwanted.length) wanted.push([text]); // only signs, which a keyword may hold
  const isUnknown = (part) => NOT_OFFERED.test(part) || (parts.length > 1 && LUCENE_OPERATOR.test(part));
  return { wanted, unwanted, hasUnknownSigns: GROUPING.test(text) || parts.some(isUnknown) };
}

const isPhrase = (part) => /^".*"$/.test(part);
const isPlainWord = (alternatives) => alternatives.length === 1 && !isPhrase(alternatives[0]);

/** The wanted words that stand by themselves: in no phrase, and with no alternative. */
export const plainWords = ({ wanted }) => wanted.filter(isPlainWord).flat();

export function everyWord(parts, scope) {
  const words = plainWords(parts);
  return completed(words.length > 1 ? together(words, scope) : words[0] && anywhere(words[0], scope), parts, scope);
}

/**
 * An ordinary OR query, whose scores tell the sidecar the good matches from the rest. A phrase is still required.
 * Titles get no boost, which would put a title with one of the words above a text with most of them.
 */
export function someWords(parts, scope) {
  const words = plainWords(parts);
  const telling = words.filter((word) => !ASKING.test(word));
  const query = (telling.length ? telling : words).join(" ");
  const some = inEachPlace(scope, (fields) => [{ multi_match: { query, fields, type: "most_fields", lenient: true } }]);
  return completed(some, parts, scope);
}

/** Adds the rest to the query for the plain words: phrases, alternatives, tickets' keys and the unwanted parts. */
function completed(forWords, parts, scope) {
  const anyPart = (alternatives) => anyOf(alternatives.map((part) => anywhere(part, scope)));
  const must = [forWords, ...parts.wanted.filter((one) => !isPlainWord(one)).map(anyPart)].filter(Boolean);
  const found = withNamedFirst(must.length > 1 ? { bool: { must } } : (must[0] ?? { match_all: {} }), parts, scope);
  return parts.unwanted.length ? { bool: { must: found, must_not: anyPart(parts.unwanted) } } : found;
}

/**
 * The documents that have all of several words. The cluster's own query for that knows each analyzer's stop words and
 * synonyms. But one word may be in the title, the next in a brand and a third in a nested comment, which it cannot see.
 * So the documents that have each word somewhere are added.
 */
function together(words, scope) {
  const texts = scope.fields.filter((field) => field.isText);
  const likeliest = texts.length ? { fields: texts.slice(0, FIELDS_FOR_THE_TEXT), narrowed: true } : scope;
  const query = words.join(" ");
  const byTheCluster = inEachPlace(likeliest, (fields) => [
    { multi_match: { query, fields, type: "cross_fields", operator: "and", lenient: true } },
  ]);
  const eachWord = words.map((word) => anyOf([anywhere(word, scope), ...ifDropped(word, texts)]));
  // If the words are all stop words, each of those clauses matches every document, and `ifDropped` takes them back.
  const wordByWord = { bool: { must: eachWord, must_not: ifDropped(query, texts) } };
  return anyOf([byTheCluster, wordByWord]);
}

/**
 * Matches every document if the main text fields all drop these words as stop words, and otherwise none. That one field
 * drops a word proves nothing: it may be in another language, or hold only pairs of words.
 */
function ifDropped(query, texts) {
  const main = names(texts.filter((field) => !field.isMultiField).slice(0, FIELDS_FOR_STOP_WORDS));
  if (!main.length || /\d/.test(query)) return []; // some analyzers drop digits, which must still be found
  const match = (name, ifNoTerms) => ({ match: { [name]: { query, zero_terms_query: ifNoTerms, lenient: true } } });
  const drops = (name) => ({ bool: { filter: match(name, "all"), must_not: match(name, "none") } });
  return [{ bool: { filter: main.map(drops) } }];
}

/** The documents that have a word or a phrase in any field. */
function anywhere(part, scope) {
  return inEachPlace(scope, (searched, known) => {
    const titles = names(known.filter((field) => field.isText && field.places[0] === TOP && isTitle(field.name)));
    const fields = [...searched, ...titles.map((name) => `${name}^2`)];
    const query = isPhrase(part) ? part.slice(1, -1) : part;
    const how = isPhrase(part) ? { type: "phrase" } : { operator: "and" };
    // Without `lenient`, a word would be an error in a field of numbers. The scores of all fields add up.
    return [{ multi_match: { query, ...how, fields, lenient: true, tie_breaker: 1 } }, ...inKeywords(query, known, scope)];
  });
}

/** `queries` gets the names or the pattern to search in one place, and the fields that are known to be there. */
function inEachPlace({ fields, narrowed }, queries) {
  const all = [...(narrowed ? [] : [TOP]), ...fields.flatMap((field) => field.places)];
  const places = new Map(all.map((place) => [place.path, place]));
  return anyOf(
    [...places.values()].flatMap(({ path, indices }) => {
      const here = fields.filter((field) => field.places.some((place) => place.path === path));
      const found = queries(narrowed ? names(here) : [path ? `${path}.*` : "*"], here);
      if (!path) return found;
      const nested = { nested: { path, query: anyOf(found), score_mode: "max", ignore_unmapped: true } };
      // An index in which the path is a plain object would refuse the query.
      return indices ? { bool: { filter: { terms: { _index: indices } }, must: nested } } : nested;
    }),
  );
}

/** A keyword that is the text in any case or, if the scope says `inside`, has it among its words. */
function inKeywords(text, known, { inside }) {
  const fields = names(known.filter((field) => field.isKeyword));
  const bare = inside ? text.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{M}\p{N}]+$/gu, "") : text;
  if (!fields.length || !bare || bare.length > LONGEST_KEYWORD) return [];
  const letters = [...bare].map(inAnyCase).join("");
  const pattern = inside ? `(.*${NO_LETTER})?${letters}(${NO_LETTER}.*)?` : letters;
  return [{ query_string: { query: `/${pattern}/`, fields, lenient: true } }];
}

/** The cluster's own `case_insensitive` knows only ASCII. */
function inAnyCase(letter) {
  const cases = new Set([letter, letter.toLowerCase(), letter.toUpperCase()].filter((one) => [...one].length === 1));
  return cases.size > 1 ? `[${[...cases].join("")}]` : letter.replace(/[^\p{L}\p{N}]/u, "\\$&");
}

/** The parts that may be a document's number or key. Among other words a bare number is none: think of `iphone 12`. */
function keysAmong({ wanted }) {
  const parts = wanted.filter((alternatives) => alternatives.length === 1).flat();
  const bare = parts.map((part) => part.replace(AROUND_A_KEY, ""));
  const keys = bare.filter((part) => (wanted.length === 1 ? /^\S*\d\S*$/ : TICKET_KEY).test(part));
  return keys.slice(0, MOST_KEYS).map((key) => key.replace(/^#/, ""));
}

/**
 * The query for the documents that have, as a whole value, a key that was typed among other words. If it finds just
 * one, the scope `hasOneHolder`: that field then names the document, whatever it is called.
 */
export function holdersOfKeys(parts, scope) {
  if (parts.wanted.length < 2) return undefined;
  return anyOf(keysAmong(parts).flatMap((key) => signsOfIdentity(key, scope).possible));
}

/** Puts the document whose number or key was typed above those that mention it, even if it lacks the other words. */
function withNamedFirst(found, parts, scope) {
  const signs = keysAmong(parts).map((key) => signsOfIdentity(key, scope));
  if (!signs.length) return found;
  const [sure, possible] = [signs.flatMap((one) => one.sure), signs.flatMap((one) => one.possible)];
  if (parts.wanted.length === 1 || scope.hasOneHolder) return anyOf([found, ...sure, ...possible]);
  return { bool: { must: anyOf([found, ...sure]), should: possible } };
}

/** Queries that give a high score to the document with this key. The surest sign counts most. */
function signsOfIdentity(query, scope) {
  const own = scope.fields.filter((field) => field.places.includes(TOP) && !field.isDate);
  const spellings = [...new Set([query, query.toUpperCase()])];
  const phrase = (text, fields) => ({ multi_match: { query: text, fields, type: "phrase", lenient: true } });
  const holding = (fields) => (fields.length ? spellings.map((text) => phrase(text, names(fields))) : []);
  const scoring = (boost, any) => (any.length ? [{ constant_score: { filter: anyOf(any), boost } }] : []);
  const identifiers = own.filter((field) => isIdentifier(field.name));
  const inAnIdentifier = [...holding(identifiers), ...inKeywords(query, identifiers, scope)];
  // Dynamic mapping keeps a text's whole value in `.keyword`. The cluster passes over a field that it does not have.
  const wholeValues = own.map((field) => (field.isText ? { name: `${field.name}.keyword` } : field));
  const asTheId = [{ ids: { values: spellings } }];
  return {
    sure: [...scoring(400, inAnIdentifier), ...scoring(200, asTheId)],
    possible: scoring(100, holding(wholeValues)),
  };
}

const anyOf = (queries) => (queries.length > 1 ? { bool: { should: queries } } : queries[0]);
const names = (fields) => fields.map(({ name }) => name);
