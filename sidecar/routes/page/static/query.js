// The queries for what was typed. Each asks for the fields `*`, so every index behind an alias is searched by its own
// mapping and analyzers. A `scope` has the `fields` of fields.js, and is `narrowed` if only those may be searched.

import { TOP } from "./fields.js";
import { isIdentifier, isTitle } from "./title.js";

const PART = /-?"[^"]*"(?:~\d+)?|\S+/g;
const JOINS_WORDS = /\||(^|\s)-\(/; // after these operators, the words cannot be looked for one by one
const CHANGES_A_WORD = /[\p{L}\p{N}][._]?\*$|~\d*$/u;
const SEARCHABLE = /[\p{L}\p{N}\p{Extended_Pictographic}]/u;
// The `english` analyzer keeps these. They are rare in answers, so they would count most: `do` finds MS-DOS.
const ASKING = /^([Ww]h(y|at|en|ere|ich|o)|[Hh]ow|[Dd](o|oes|id)|[Cc](an|ould)|[Ss]hould|I|i|my)$/;

const LONGEST_KEYWORD = 150; // its regular expression must stay under the cluster's 1,000 characters
const NO_LETTER = "[^0-9A-Za-zÀ-ɏͰ-ӿ]";

/** The words and quoted phrases that are `wanted`, and those that are `unwanted`, as in `-word`. */
export function parse(typed) {
  const text = typed.trim().replace(/[“”„]/g, '"');
  const parts = text.match(PART)?.filter((part) => SEARCHABLE.test(part));
  if (!parts) return { wanted: [], unwanted: [] };
  if (!parts.length || JOINS_WORDS.test(text)) return { wanted: [text], unwanted: [] };
  const { wanted = [], unwanted = [] } = Object.groupBy(parts, (part) => (/^-[^-]/.test(part) ? "unwanted" : "wanted"));
  return { wanted, unwanted: unwanted.map((part) => part.slice(1)) };
}

const hasSyntax = (part) => JOINS_WORDS.test(part) || CHANGES_A_WORD.test(part);
const isPhrase = (part) => /^".*"$/.test(part);
export const isWord = (part) => !hasSyntax(part) && !isPhrase(part);

/** Each word is looked for by itself, as one may be in the title, the next in the brand and a third in a comment. */
export function everyWord({ wanted, unwanted }, scope) {
  const must = wanted.map((part) => anywhere(part, scope, wanted.length > 1));
  const found = allOf(must, unwanted, scope);
  const isIdentity = wanted.length === 1 && !unwanted.length && isWord(wanted[0]) && /\d/.test(wanted[0]);
  return isIdentity ? anyOf([found, ...named(wanted[0].replace(/^#/, ""), scope)]) : found;
}

/**
 * An ordinary OR query, whose scores tell the sidecar the good matches from the rest. A phrase is still required.
 * Titles get no boost, which would put a title with one of the words above a text with most of them.
 */
export function someWords({ wanted, unwanted }, scope) {
  const words = wanted.filter(isWord);
  const telling = words.filter((word) => !ASKING.test(word));
  const query = (telling.length ? telling : words).join(" ");
  const some = inEachPlace(scope, (fields) => [{ multi_match: { query, fields, type: "most_fields", lenient: true } }]);
  const required = wanted.filter((part) => !isWord(part)).map((part) => anywhere(part, scope));
  return allOf([some, ...required], unwanted, scope);
}

function anywhere(part, scope, mayBeIgnored = false) {
  return inEachPlace(scope, (searched, known) => {
    const titles = names(known.filter((field) => field.isText && field.places[0] === TOP && isTitle(field.name)));
    const fields = [...searched, ...titles.map((name) => `${name}^2`)];
    const options = { fields, lenient: true }; // or a word would be an error in a field of numbers
    if (hasSyntax(part)) return [{ simple_query_string: { query: part, default_operator: "and", ...options } }];
    const query = isPhrase(part) ? part.slice(1, -1) : part;
    const how = isPhrase(part) ? { type: "phrase" } : { operator: "and" };
    // The index's analyzers say what a stop word is. Some of them drop digits too, which must still be found.
    const stopWords = mayBeIgnored && !/\d/.test(part) && { zero_terms_query: "all" };
    const words = { query, ...how, ...stopWords, ...options, tie_breaker: 1 }; // the scores of all fields add up
    return [{ multi_match: words }, ...inKeywords(query, known, scope)];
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

/** Puts the document whose number or key was typed above those that mention it. The surest sign counts most. */
function named(query, scope) {
  const own = scope.fields.filter((field) => field.places.includes(TOP) && !field.isDate);
  const holding = (fields) =>
    fields.length ? [{ multi_match: { query, fields: names(fields), type: "phrase", lenient: true } }] : [];
  const identifiers = own.filter((field) => isIdentifier(field.name));
  const signs = [
    [...holding(identifiers), ...inKeywords(query, identifiers, scope)],
    [{ ids: { values: [...new Set([query, query.toUpperCase()])] } }],
    holding(own.filter((field) => !field.isText)),
  ];
  return signs.flatMap((any, at) =>
    any.length ? { constant_score: { filter: anyOf(any), boost: 400 / 2 ** at } } : [],
  );
}

function allOf(must, unwanted, scope) {
  if (unwanted.length) return { bool: { must, must_not: unwanted.map((part) => anywhere(part, scope)) } };
  return must.length > 1 ? { bool: { must } } : (must[0] ?? { match_all: {} });
}

const anyOf = (queries) => (queries.length > 1 ? { bool: { should: queries } } : queries[0]);
const names = (fields) => fields.map(({ name }) => name);
