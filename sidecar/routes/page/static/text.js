// Makes a field's value fit to read: without markup, and cut between words.

import { withoutMarkup } from "./markup.js";

// An address, a hash or an attachment in Base64.
const NOT_WORDS = /https?:\/\/[!-~]+|[!-~]{40,}/g;
const SHOWN_OF_A_RUN = 48;
const LONGEST_WORD = 30;

/** The text that a reader of the value would see, on one line. */
export function readable(value) {
  const short = (run) => (run.length > SHOWN_OF_A_RUN ? `${run.slice(0, SHOWN_OF_A_RUN)}…` : run);
  return withoutMarkup(value).replace(NOT_WORDS, short).replace(/\s+/g, " ").trim();
}

/** How much there is to read in a text. An address and a number have nothing. */
export const letters = (text) => text.replace(NOT_WORDS, "").replace(/\P{L}+/gu, "").length;

/** Sorts `{text, letters}`, the one with the most to read first. */
export const byLetters = (texts) => texts.toSorted((a, b) => b.letters - a.letters);

/** About `length` characters from `from` on, with “…” where some are left out. */
export function excerpt(text, length, from = 0) {
  const [start, end] = [boundary(text, from), boundary(text, from + length)];
  const isSentence = !start || /[.!?。]\s*$/.test(text.slice(Math.max(0, start - 2), start));
  const part = `${isSentence ? "" : "…"}${text.slice(start, end).trim()}`;
  return end < text.length ? `${part.replace(/[ (,.:;-]+$/, "")}…` : part;
}

/** The start of the word at a position, or of the character if the word is long. An emoji is one character. */
function boundary(text, at) {
  if (at >= text.length) return text.length;
  const start = (granularity) => new Intl.Segmenter("en", { granularity }).segment(text).containing(at).index;
  return at - start("word") <= LONGEST_WORD ? start("word") : start("grapheme");
}
