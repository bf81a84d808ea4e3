// The search box, and the choices of index and algorithm.

import { byId, element } from "./dom.js";

const form = byId("search");

export const box = form.elements.q;

/** Without a list, the choice stays a text box. */
export function offerIndices(names) {
  if (!names.length) return;
  const options = [...names.map((name) => new Option(name, name)), new Option("all indices", "*")];
  form.elements.index.replaceWith(element("select", { name: "index" }, ...options));
}

export function showChoices(state) {
  const { index, algorithm } = form.elements;
  // A link may name a pattern, or an index that is not listed.
  if (index.options && state.index && ![...index.options].some((one) => one.value === state.index)) {
    index.add(new Option(state.index, state.index));
  }
  index.value = index.title = state.index;
  algorithm.value = state.algorithm;
}

/** Calls `move` with the part of the state that the form holds. */
export function onChoice(move) {
  const fields = form.elements;
  const chosen = () => ({ q: box.value, index: fields.index.value.trim(), algorithm: fields.algorithm.value });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    move(chosen(), { submitted: true });
  });
  form.addEventListener("change", (event) => event.target.options && move(chosen(), { submitted: false }));
}
