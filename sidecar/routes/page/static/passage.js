// What the list shows of a hit: its title, a passage around the matches, and the field that matched if neither did.
//
// The cluster's highlights only tell which words matched. Its fragments would cut HTML, addresses and emoji in half.

import { element } from "./dom.js";
import { valuesOf } from "./source.js";
import { byLetters, excerpt, letters, readable } from "./text.js";
import { TITLE_CHARS, titleAmong } from "./title.js";

// Private-use characters mark the matches, so that no tag has to be told from a document's own text.
export const MARK_START = "\ue000";
export const MARK_END = "\ue001";

const PASSAGE_CHARS = 240;
const LEAD = 0.6; // the share of a passage that may come before its first match
const FIELD_CHARS = 120;
const MATCHES_TRIED = 50;
const WORDS_SUMMED = 5;
const SHORTEST_PROSE = 20; // letters

// A letter of a script that puts spaces between its words.
const LETTER = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\p{N}]";
const MARKED = new RegExp(`${MARK_START}[^${MARK_END}]+${MARK_END}${LETTER}*`, "gu");
const MARKS = new RegExp(`[${MARK_START}${MARK_END}]`, "g");

export function describe(hit, typed, phrases) {
  const pattern = patternOf(hit, typed, phrases);
  const texts = textsOf(hit);
  const heading = titleAmong(texts);
  const isShownWhole = ({ text }) => text === heading?.text && text.length <= TITLE_CHARS;
  const others = byLetters(texts.filter((one) => one.letters && !isShownWhole(one)));
  const matches = (one) => one?.text.search(pattern) >= 0;
  const prose = others.find((one) => one.letters >= SHORTEST_PROSE && matches(one)) ?? summed(others);
  const reason = matches(heading) || matches(prose) ? null : [...texts, ...numbersOf(hit)].find(matches);
  return {
    title: marked(excerpt(heading?.text ?? hit._id, TITLE_CHARS), pattern),
    passage: prose ? marked(around(prose.text, pattern, PASSAGE_CHARS), pattern) : [],
    reason: reason && [`${reason.name}: `, ...marked(around(reason.text, pattern, FIELD_CHARS), pattern)],
  };
}

function textsOf(hit) {
  // An index that keeps no `_source` has only highlights to show.
  const highlights = Object.entries(hit.highlight ?? {}).map(([name, parts]) => [name, parts.join(" … ")]);
  return (hit._source ? valuesOf(hit._source) : highlights)
    .filter(([, value]) => typeof value === "string")
    .map(([name, value, isOfAPart]) => ({ name, isOfAPart, text: readable(value.replace(MARKS, "")) }))
    .filter(({ text }) => text)
    .map((one) => ({ ...one, letters: letters(one.text) }));
}

/** The longest text. If none has more than one word, as in a line of a log, a few of them. */
function summed(texts) {
  if (!texts.length || texts.some(({ text, letters }) => text.includes(" ") || letters >= SHORTEST_PROSE))
    return texts[0];
  const words = texts.filter(({ letters }) => letters > 2).slice(0, WORDS_SUMMED);
  return { text: words.map(({ text }) => text).join(" · ") };
}

const numbersOf = (hit) =>
  [...valuesOf(hit._source).filter(([, value]) => typeof value === "number"), ["_id", hit._id]].map(
    ([name, value]) => ({ name, text: String(value) }),
  );

/** Matches the phrases, and the words that the cluster highlighted, or those that were typed if it marked none. */
function patternOf(hit, typed, phrases) {
  const highlighted = Object.values(hit.highlight ?? {})
    .join(" ")
    .match(MARKED);
  const words = highlighted?.map((word) => word.replace(MARKS, "")) ?? typed.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const choices = [...new Set([...words, ...phrases])]
    .sort((a, b) => b.length - a.length)
    .map((word) => word.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  const edge = `(?:(?<!${LETTER})|(?!${LETTER}))`;
  return new RegExp(choices.length ? `${edge}(${choices.join("|")})${edge}` : "(?!)", "giu");
}

/** The first passage that holds as many of the words as any does, from the start of its sentence if that is near. */
function around(text, pattern, length) {
  const lead = Math.round(length * LEAD);
  const found = [...text.matchAll(pattern)].slice(0, MATCHES_TRIED);
  const variety = ({ index }) => {
    const following = text.slice(index, index + length - lead);
    return new Set(following.toLowerCase().match(pattern)).size;
  };
  const at = found.toSorted((a, b) => variety(b) - variety(a))[0]?.index ?? 0;
  if (at <= lead || text.length <= length) return excerpt(text, length);
  const skipped = text.slice(at - lead, at).match(/^.*(?:[.!?] |。)/)?.[0].length ?? Math.round(lead / 2);
  return excerpt(text, length, at - lead + skipped);
}

const marked = (text, pattern) => text.split(pattern).map((part, at) => (at % 2 ? element("mark", {}, part) : part));
