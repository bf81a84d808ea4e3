// Turns HTML into the text that its reader would see. What this misses is shown as text, and never run.

const BLOCK = "p|div|br|li|tr|td|th|h[1-6]|table|ul|ol|body|html|blockquote";
const INLINE = "span|a|b|i|u|strong|em|font";
const LAYOUT_TAG = new RegExp(`<(?:/(?:${BLOCK}|${INLINE})|br\\s*/?)>`, "gi");
const UNSEEN = /<(head|style|script)\b[^]*?(?:<\/\1>|$)|<!--[^]*?(?:-->|$)/gi;
const BLOCK_TAG = new RegExp(`</?(?:${BLOCK})(?:[\\s/][^<>]*)?>`, "gi");
const INLINE_TAG = new RegExp(`</?(?:${INLINE})(?:\\s[^<>]*)?>`, "gi");
const TAG = /<[/!?]?[a-z][^<>]*>/gi;
const ENTITY = /&#?\w+;/g;

/** With a line for each paragraph. */
export function withoutMarkup(value) {
  const tags = value.match(LAYOUT_TAG)?.length ?? 0;
  // With only a tag or two, other brackets are more likely text, as in `List<String>`.
  const isHtml = tags >= (/^\s*</.test(value) ? 1 : 3);
  const seen = isHtml ? value.replace(UNSEEN, " ").replace(/\s+/g, " ") : value;
  const bare = tags ? seen.replace(BLOCK_TAG, "\n").replace(isHtml ? TAG : INLINE_TAG, "") : seen;
  return (isHtml ? bare.replace(/ *\n\s*/g, "\n").trim() : bare).replace(ENTITY, character);
}

// The browser knows all 2,000 entities. The page's policy lets only one of them at a time reach its parser.
const rules = { createHTML: (text) => text.match(ENTITY)[0] };
const entities = globalThis.trustedTypes?.createPolicy("entity", rules) ?? rules;
const decoder = document.createElement("textarea");

function character(entity) {
  decoder.innerHTML = entities.createHTML(entity);
  return /.;$/.test(decoder.value) ? entity : decoder.value; // or `&notes;` would be read as `&not` and `es;`
}
