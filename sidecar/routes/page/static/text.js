// Finds a title and a snippet in a hit whose field names are not known.

import { element } from "./dom.js";

// Private-use characters mark the matches, so that no tag has to be told from a document's own text.
export const MARK_START = "\ue000";
export const MARK_END = "\ue001";

const TITLE_WORDS = ["title", "headline", "heading", "subject", "name"];
const TITLE_CHARS = 160;
const SNIPPET_CHARS = 260;

function titleRank(name) {
  const words = name.toLowerCase().split(/[._-]/);
  const rank = TITLE_WORDS.findIndex((word) => words.includes(word));
  return rank < 0 ? Infinity : rank + words.length / 100;
}

export const isTitle = (name) => titleRank(name) < Infinity;

export function describe(hit) {
  const source = strings(hit._source);
  const matches = Object.entries(hit.highlight ?? {}).map(([name, parts]) => [name, parts.join(" … ")]);
  const titles = source.filter(([name]) => isTitle(name)).sort(([a], [b]) => titleRank(a) - titleRank(b));
  const [titleField, title] = titles[0] ?? [null, hit._id];
  const inTitle = ([name]) => titleField && (name === titleField || name.startsWith(`${titleField}.`));
  const longest = (pairs) => pairs.filter((pair) => !inTitle(pair)).sort((a, b) => b[1].length - a[1].length)[0]?.[1];
  return {
    title: marked(matches.find(inTitle)?.[1] ?? title, TITLE_CHARS),
    snippet: marked(longest(matches) ?? longest(source) ?? "", SNIPPET_CHARS),
  };
}

/** Every string of a document, with its dotted field name. */
function strings(value, name = "") {
  if (typeof value === "string") return value.trim() ? [[name, value]] : [];
  if (Array.isArray(value)) return value.flatMap((one) => strings(one, name));
  return Object.entries(value ?? {}).flatMap(([key, inner]) => strings(inner, name ? `${name}.${key}` : key));
}

function marked(text, limit) {
  const shown = text.length > limit ? `${text.slice(0, limit).replace(/\s\S{0,30}$/, "")}…` : text;
  const [start, ...rest] = shown.split(MARK_START);
  const parts = rest.map((part) => part.split(MARK_END));
  return [start, ...parts.flatMap(([match, ...after]) => [element("mark", {}, match), after.join("")])];
}
