// The fields of an index that can hold a word: text and keywords, nested or not.

import { lookUp, url } from "./api.js";
import { isTitle } from "./title.js";

const MAX_OF_A_KIND = 100; // each word makes a clause for each field, and the cluster limits clauses

const TEXT = /text|search_as_you_type/;
const KEYWORD = /^(keyword|constant_keyword|wildcard)$/;

const known = new Map();

export const forgetFields = () => known.clear();

/** Each field's `name`, `isText`, and nested `path` or "". There are none for a viewer who may not read mappings. */
export async function fieldsOf(index, signal) {
  if (!known.has(index)) {
    const found = await lookUp(url(index, "_field_caps", { fields: "*" }), null, signal);
    if (!found?.fields) return [];
    known.set(index, searchable(found.fields));
  }
  return known.get(index);
}

function searchable(capabilities) {
  // A field has several types if the indices behind a pattern disagree.
  const types = (name) => Object.values(capabilities[name] ?? {});
  const isText = (name) => types(name).some((one) => one.searchable && TEXT.test(one.type));
  const isKeyword = (name) => types(name).every((one) => one.searchable && KEYWORD.test(one.type));
  const isNested = (name) => types(name).every((one) => one.type === "nested") && name in capabilities;

  const names = Object.keys(capabilities).sort((a, b) => isTitle(b) - isTitle(a) || a.localeCompare(b));
  const texts = names.filter(isText);
  // `title.keyword` only repeats `title`.
  const keywords = names.filter((name) => isKeyword(name) && !name.startsWith("_") && !parents(name).some(isText));
  return [...texts.slice(0, MAX_OF_A_KIND), ...keywords.slice(0, MAX_OF_A_KIND)].map((name) => ({
    name,
    isText: isText(name),
    path: parents(name).findLast(isNested) ?? "",
  }));
}

/** `a` and `a.b`, for `a.b.c`. */
const parents = (name) => [...name.matchAll(/\./g)].map((dot) => name.slice(0, dot.index));
