// Builds elements. A string only ever becomes a text node, so a document's text cannot become markup.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export const button = (href, text) => element("a", { href, className: "button" }, text);

export const byId = (id) => document.getElementById(id);

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
