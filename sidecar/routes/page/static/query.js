// The query for what was typed. Every word is required, in any field.

import { isTitle } from "./title.js";

const MAX_CLAUSES = 1000; // the cluster's default limit is 1,024
const OPERATOR = /["|()]/; // these join words, which then cannot be looked for one by one

/** Whether a keyword field's whole value is the text, in any case. */
const equals = (name, value) => ({ term: { [name]: { value, case_insensitive: true } } });

/** Whether the text is among the words of a keyword field. It reads every value of the field, so it can be slow. */
export function contains(name, text) {
  const value = `(.*[^a-zA-Z0-9])?${text.replace(/[^\p{L}\p{N}]/gu, "\\$&")}([^a-zA-Z0-9].*)?`;
  return { regexp: { [name]: { value, case_insensitive: true } } };
}

export function queryFor(typed, fields, inKeyword = equals) {
  const text = typed.trim();
  if (!text) return { match_all: {} };
  if (fields.every((field) => field.isText && !field.path)) return inText(text, fields);

  const anywhere = (part) =>
    anyOf(
      [...Map.groupBy(fields, (field) => field.path)].map(([path, group]) => {
        const texts = group.filter((field) => field.isText);
        const keywords = group.filter((field) => !field.isText).map(({ name }) => inKeyword(name, part));
        const query = anyOf(texts.length ? [inText(part, texts), ...keywords] : keywords);
        return path ? { nested: { path, query, ignore_unmapped: true } } : query;
      }),
    );
  const words = text.split(/\s+/);
  if (OPERATOR.test(text) || 2 * words.length * fields.length > MAX_CLAUSES) return anywhere(text);

  // In `bosch kettle`, one word may be a keyword and the other in a title, so each is also looked for by itself.
  // The whole text is still needed: a stop word by itself matches nothing.
  const { wanted = [], unwanted = [] } = Object.groupBy(words, (word) => (/^-./.test(word) ? "unwanted" : "wanted"));
  const each = wanted.length > 1 ? [{ bool: { must: wanted.map(anywhere) } }] : [];
  const found = wanted.length ? anyOf([anywhere(wanted.join(" ")), ...each]) : { match_all: {} };
  return unwanted.length ? { bool: { must: found, must_not: unwanted.map((word) => anywhere(word.slice(1))) } } : found;
}

/** With no fields, the cluster takes the index's default ones. */
function inText(query, fields) {
  const names = fields.map(({ name }) => (isTitle(name) ? `${name}^2` : name));
  const options = { default_operator: "and", lenient: true, ...(names.length && { fields: names }) };
  return { simple_query_string: { query, ...options } };
}

const anyOf = (queries) => (queries.length > 1 ? { bool: { should: queries } } : queries[0]);
