// What the page must know of a mapping. The cluster finds the fields to search by itself, but it does not look into
// nested objects or inside keywords unless it is told to.

import { Failure, remembered, UNREACHED, url } from "./api.js";
import { isTitle } from "./title.js";

const TEXT = /text|search_as_you_type/;
const KEYWORD = /^(keyword|constant_keyword|wildcard)$/;
const WHOLE_NUMBER = /long|integer/;
const DATE = /^date(_nanos)?$/;
const VECTOR = /vector|^rank_features$/;
const BODY = /body|text|content|description|summary|abstract|message/i;

export const TOP = { path: "" }; // the place of a field that is not nested

/**
 * Returns the `fields` that can hold a word, a number or a date, and the names of the `vectors`. There are none if the
 * viewer may not read the mapping. If the cluster failed to give all of it, `failure` says so.
 */
export async function mappingOf(index, signal) {
  try {
    const reply = await remembered(url(index, "_field_caps", { fields: "*" }), null, signal, [500]);
    const capabilities = reply?.fields ?? {};
    const isVector = (name) => Object.keys(capabilities[name]).every((type) => VECTOR.test(type));
    const failure = reply?.failures?.length ? new Failure(503, "Some indices did not list their fields.") : null;
    return { fields: searchable(capabilities), vectors: Object.keys(capabilities).filter(isVector), failure };
  } catch (failure) {
    if (signal.aborted || !(failure instanceof Failure) || UNREACHED.includes(failure.status)) throw failure;
    return { fields: [], vectors: [], failure };
  }
}

/** The likeliest come first. */
function searchable(capabilities) {
  // A field has several types if the indices behind an alias disagree.
  const types = (name) => Object.values(capabilities[name] ?? {});
  const is = (name, kind) => types(name).some((one) => one.searchable && kind.test(one.type));
  const isAlwaysText = (name) => is(name, TEXT) && types(name).every((one) => TEXT.test(one.type));

  /** Where a field is searched: under its nested path, and also above it if some index has a plain object there. */
  function placesOf(name) {
    const path = parents(name).findLast((parent) => capabilities[parent]?.nested);
    if (!path) return [TOP];
    const { indices } = capabilities[path].nested;
    return [{ path, indices }, ...(indices ? placesOf(path) : [])];
  }

  return Object.keys(capabilities)
    .filter((name) => !name.startsWith("_"))
    .map((name) => ({
      name,
      places: placesOf(name),
      isText: is(name, TEXT),
      isMultiField: parents(name).some((parent) => is(parent, TEXT) || is(parent, KEYWORD)),
      // `title.keyword` only repeats `title`.
      isKeyword: is(name, KEYWORD) && !parents(name).some(isAlwaysText),
      isNumber: is(name, WHOLE_NUMBER),
      isDate: types(name).every((one) => one.searchable && one.aggregatable && DATE.test(one.type)),
    }))
    .filter((field) => field.isText || field.isKeyword || field.isNumber || field.isDate)
    .sort((a, b) => promise(b) - promise(a) || a.name.localeCompare(b.name));
}

/** How likely a field is to hold what people search for. One with a number, such as `customfield_10020`, is not. */
const promise = ({ name, isText, isKeyword }) =>
  isText || isKeyword ? 1 + isText + 2 * !/\d/.test(name) + 4 * (isTitle(name) || BODY.test(name)) : 0;

/** `a` and `a.b`, for `a.b.c`. */
const parents = (name) => [...name.matchAll(/\./g)].map((dot) => name.slice(0, dot.index));
