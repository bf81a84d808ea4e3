// An opened hit: all of its fields as they are stored. A web address becomes a link, and all else stays text.

import { element } from "./dom.js";

// Brackets belong to an address only in pairs, and punctuation at its end belongs to the sentence.
const IN_ADDRESS = '[^\\s<>"()[\\]{}|。，、]';
const ADDRESS = new RegExp(
  `(\\bhttps?://(?:${IN_ADDRESS}|\\(${IN_ADDRESS}*\\)|\\[${IN_ADDRESS}*\\])+(?<![.,;:!?'’”]))`,
  "i",
);

/** Every value of a document, with its dotted field name. An empty list or object counts as a value. */
export function valuesOf(value, name = "") {
  const parts = value && typeof value === "object" ? Object.entries(value) : [];
  if (!parts.length) return name ? [[name, value]] : [];
  return parts.flatMap(([key, inner]) => valuesOf(inner, Array.isArray(value) ? name : name ? `${name}.${key}` : key));
}

export function fieldList(hit) {
  const rows = [];
  for (const [name, value] of [...valuesOf(hit._source), ["_index", hit._index], ["_id", hit._id]]) {
    if (rows.at(-1)?.name === name) rows.at(-1).values.push(value);
    else rows.push({ name, values: [value] });
  }
  const row = ({ name, values }) => [
    element("dt", {}, name),
    element("dd", { dir: "auto" }, ...linked(written(values))),
  ];
  return element("dl", {}, ...rows.flatMap(row));
}

/** A line for each text of a list. The numbers of a vector stay on one. */
function written(values) {
  const isText = (value) => typeof value === "string";
  return values.map((value) => (isText(value) ? value : JSON.stringify(value))).join(values.some(isText) ? "\n" : ", ");
}

const linked = (text) =>
  text
    .split(ADDRESS)
    .map((part, at) =>
      at % 2 && URL.canParse(part) ? element("a", { href: part, target: "_blank", rel: "noreferrer" }, part) : part,
    );
