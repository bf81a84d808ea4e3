// An opened hit: all of its fields. HTML is shown as its text, a web address becomes a link, and nothing is markup.

import { element } from "./dom.js";
import { withoutMarkup } from "./markup.js";

// Brackets belong to an address only in pairs, and punctuation at its end belongs to the sentence.
const IN_ADDRESS = '[^\\s<>"()[\\]{}|。，、]';
const ADDRESS = new RegExp(
  `(\\bhttps?://(?:${IN_ADDRESS}|\\(${IN_ADDRESS}*\\)|\\[${IN_ADDRESS}*\\])+(?<![.,;:!?'’”]))`,
  "i",
);

/**
 * Every value of a document: its dotted field name, the value, and whether it belongs to an object in a list, such as
 * one review of many. An empty list or object counts as a value.
 */
export function valuesOf(value, name = "", isOfAPart = false) {
  const parts = value && typeof value === "object" ? Object.entries(value) : [];
  if (!parts.length) return name ? [[name, value, isOfAPart]] : [];
  return parts.flatMap(([key, inner]) =>
    Array.isArray(value)
      ? valuesOf(inner, name, isOfAPart || typeof inner === "object")
      : valuesOf(inner, name ? `${name}.${key}` : key, isOfAPart),
  );
}

export function fieldList(hit) {
  const rows = [];
  for (const [name, value] of [...valuesOf(hit._source), ["_index", hit._index], ["_id", hit._id]]) {
    if (rows.at(-1)?.name === name) rows.at(-1).values.push(value);
    else rows.push({ name, values: [value] });
  }
  const row = ({ name, values }) => [element("dt", {}, name), field(values)];
  return element("dl", {}, ...rows.flatMap(row));
}

/** Where markup was taken out, a button shows the value as it is stored. */
function field(values) {
  const stored = written(values);
  const plain = written(values.map((value) => (typeof value === "string" ? withoutMarkup(value) : value)));
  const text = element("span", {}, ...linked(plain));
  const toggle = element("button", { className: "button", ariaPressed: "false" }, "Source");
  toggle.onclick = () => {
    toggle.ariaPressed = String(toggle.ariaPressed === "false");
    text.replaceChildren(...linked(toggle.ariaPressed === "true" ? stored : plain));
  };
  return element("dd", { dir: "auto" }, plain !== stored && toggle, text);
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
