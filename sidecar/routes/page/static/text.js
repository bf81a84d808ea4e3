// Makes a field's value fit to read: without markup, and cut between words.

const BLOCK = "p|div|br|li|tr|td|th|h[1-6]|table|ul|ol|body|html|blockquote";
const LAYOUT_TAG = new RegExp(`<(?:/(?:${BLOCK}|span|a|b|strong|em|font)|br\\s*/?)>`, "gi");
const UNSEEN = /<(head|style|script)\b[^]*?(?:<\/\1>|$)|<!--[^]*?(?:-->|$)/gi;
const BLOCK_TAG = new RegExp(`</?(?:${BLOCK})\\b[^<>]*>`, "gi");
const TAG = /<[/!?]?[a-z][^<>]*>/gi;

const SIGNS = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " ", zwnj: "", shy: "", szlig: "ß", euro: "€" };
const PUNCTUATION = { ndash: "–", mdash: "—", hellip: "…", lsquo: "‘", rsquo: "’", ldquo: "“", rdquo: "”", copy: "©" };
const NAMED = new Map(Object.entries({ ...SIGNS, ...PUNCTUATION }));
const ACCENTS = new Map(
  Object.entries({ grave: 0x300, acute: 0x301, circ: 0x302, tilde: 0x303, uml: 0x308, cedil: 0x327 }),
);

// An address, a hash or an attachment in Base64.
const NOT_WORDS = /https?:\/\/[!-~]+|[!-~]{40,}/g;
const SHOWN_OF_A_RUN = 48;
const LONGEST_WORD = 30;

/** The text that a reader of the value would see, on one line. */
export function readable(value) {
  const text = isHtml(value) ? withoutMarkup(value) : value;
  const short = (run) => (run.length > SHOWN_OF_A_RUN ? `${run.slice(0, SHOWN_OF_A_RUN)}…` : run);
  return text.replace(NOT_WORDS, short).replace(/\s+/g, " ").trim();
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

/** A text that only mentions a tag or two is no HTML. */
const isHtml = (value) => (value.match(LAYOUT_TAG)?.length ?? 0) >= (/^\s*</.test(value) ? 1 : 3);

// The page's policy lets no string reach the browser's own parser. What this misses is shown as text.
const withoutMarkup = (html) =>
  html
    .replace(UNSEEN, " ")
    .replace(BLOCK_TAG, " ")
    .replace(TAG, "")
    .replace(/&(#?\w+);/g, (entity, name) => character(name) ?? entity);

function character(name) {
  if (NAMED.has(name)) return NAMED.get(name);
  if (name.startsWith("#")) {
    const code = Number(`0${name.slice(1)}`);
    return code <= 0x10ffff ? String.fromCodePoint(code) : null;
  }
  const accent = ACCENTS.get(name.slice(1));
  return accent && `${name[0]}${String.fromCodePoint(accent)}`.normalize();
}
