// Finds the title of a document whose field names are not known.

import { byLetters } from "./text.js";

export const TITLE_CHARS = 160;

const TITLE_WORDS = ["title", "headline", "heading", "subject"];
// What a document has, and is not: `statusName` and `author.title` do not name the document.
const ATTRIBUTE =
  /^(status|state|type|category|priority|author|user|owner|creator|assignee|reporter|sender|from|parent|brand|host)$/;
const IDENTIFIER = /^((ticket|issue|case|bug|order|product|item|doc|document) )?(id|key|number|num|no|nr|sku|ref)$/;
const OWN_NAME = /^(product|item|display|full) name$/;

/** `page` and `title`, for `pageTitle`, `page_title` or `page.title`. */
export const wordsOf = (name) => name.split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u).map((word) => word.toLowerCase());

const isAttribute = (name) => wordsOf(name).some((word) => ATTRIBUTE.test(word));
const objectOf = (name) => name.slice(0, name.lastIndexOf(".") + 1);

export const isTitle = (name) =>
  !isAttribute(name) && wordsOf(name).some((word) => [...TITLE_WORDS, "name"].includes(word));

/** Whether a field holds the document's own number or key, as `key` does and `parent.key` does not. */
export const isIdentifier = (name) => IDENTIFIER.test(wordsOf(name).join(" "));

/** Takes the texts of a document as `{name, text, isOfAPart}`, and returns the title among them, if there is one. */
export function titleAmong(texts) {
  const [body] = byLetters(texts);
  const possible = texts.filter(({ name, text }) => !isAttribute(name) && !/^https?:\S+$/.test(text));
  const whole = possible.filter((one) => !one.isOfAPart);
  // A field beside the main text, or above it, speaks of the document. One in another object speaks of that object.
  const own = whole.filter(({ name }) => body.name.startsWith(objectOf(name)));
  const isShort = ({ text }) => text.length <= TITLE_CHARS;
  const sure = [
    ...named(own, TITLE_WORDS),
    ...own.filter(({ name }) => /(^|\.)name$/i.test(name) || OWN_NAME.test(wordsOf(name).join(" "))),
    ...named(own.filter(isShort), ["summary"]),
  ];
  const bestFirst = [
    ...sure.sort((a, b) => objectOf(a.name).length - objectOf(b.name).length), // `name` before `section.heading`
    ...named(whole, TITLE_WORDS),
    ...named(own, ["name"]),
    ...named(whole, ["summary"]),
    ...own.filter((one) => one !== body && isShort(one) && /\p{L}{2} \p{L}/u.test(one.text)), // in any language
    ...named(possible, TITLE_WORDS),
    ...named(own.filter(isShort), ["message"]), // a line of a log
  ];
  return bestFirst[0];
}

/** The texts with one of the words in their field's name. `title` comes before `seo_title`. */
const named = (texts, words) =>
  words.flatMap((word) =>
    texts
      .filter(({ name }) => wordsOf(name).includes(word))
      .sort((a, b) => wordsOf(a.name).length - wordsOf(b.name).length),
  );
