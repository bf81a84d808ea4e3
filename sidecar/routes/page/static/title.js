// Finds the title of a document whose field names are not known.

import { byLetters } from "./text.js";

export const TITLE_CHARS = 160;

const TITLE_WORDS = ["title", "headline", "heading", "subject"];
// What a document has, and is not: `statusName` and `author.title` do not name the document.
const ATTRIBUTE =
  /^(status|state|type|category|priority|author|user|owner|creator|assignee|reporter|sender|from|parent|brand|host)$/;

/** `page` and `title`, for `pageTitle`, `page_title` or `page.title`. */
const wordsOf = (name) => name.split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u).map((word) => word.toLowerCase());

const isAttribute = (name) => wordsOf(name).some((word) => ATTRIBUTE.test(word));
const objectOf = (name) => name.slice(0, name.lastIndexOf(".") + 1);

export const isTitle = (name) =>
  !isAttribute(name) && wordsOf(name).some((word) => [...TITLE_WORDS, "name"].includes(word));

/** Takes the texts of a document as `{name, text}`, and returns the title among them, if there is one. */
export function titleAmong(texts) {
  const [body] = byLetters(texts);
  const possible = texts.filter(({ name, text }) => !isAttribute(name) && !/^https?:\S+$/.test(text));
  // A field beside the main text, or above it, speaks of the document. One in another object speaks of that object.
  const own = possible.filter(({ name }) => body.name.startsWith(objectOf(name)));
  const short = own.filter((one) => one !== body && one.text.length <= TITLE_CHARS);
  const bestFirst = [
    ...named(own, TITLE_WORDS),
    ...own.filter(({ name }) => /(^|\.)name$/i.test(name)),
    ...named(short, ["summary"]),
    ...named(possible, TITLE_WORDS),
    ...named(own, ["name"]),
    ...short.filter(({ text }) => /\p{L}{2} \p{L}/u.test(text)), // a few words, under a name in any language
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
