// Rising: each topic's rise, and the charts. Topics are ranked by their share of the hits, so their charts show that.

import { endingAt } from "./controls.js";
import { byId, counted, element } from "./dom.js";
import { link } from "./state.js";
import { spanText, tickText } from "./times.js";

const TICKS = 6;
const MOST_NUMBERS = 8; // that fit above the bars of a narrow chart

const percent = (share) => share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });
const sharesOf = (key, { all, byKey }) => byKey.get(key).map((count, at) => count / all[at] || 0);

/** What follows a topic's name in the list: how much it rose, and its small chart. */
export function trendOf(node, { reply, overTime }) {
  const facet = reply.aggregations.topics;
  const now = node.count / facet.doc_count;
  const before = Math.max(0, node.background - node.count) / (facet.bg_count - facet.doc_count) || 0;
  const factor = now / before;
  const times = `${factor.toLocaleString("en", { maximumFractionDigits: factor < 10 ? 1 : 0 })}×`;
  const title = `${percent(now)} of this period, ${percent(before)} before it`;
  const rise = element("span", { className: "rise", title }, before > 0 ? `${times} usual` : "new");
  if (!overTime) return [rise];
  const shares = sharesOf(node.key, overTime);
  const ariaLabel = `Share of the hits over time: ${shares.map(percent).join(", ")}`;
  const bars = shares.map((share) => bar(share, shares));
  return [rise, element("span", { className: "bars", role: "img", ariaLabel }, ...bars)];
}

/** The large chart: the chosen topic's share, or else the count of all matches. A click on a bar moves the period. */
export function showChart({ period, overTime }, nodes, state) {
  byId("chart").hidden = !overTime;
  if (!overTime) return;
  const [key] = state.topics;
  const values = key ? sharesOf(key, overTime) : overTime.all;
  const barsPerTick = Math.ceil(values.length / TICKS);
  const column = (span, at) => {
    const hits = counted(overTime.all[at], "hit");
    const amount = key ? `${overTime.byKey.get(key)[at].toLocaleString("en")} of ${hits}` : hits;
    const title = `${spanText(span)}: ${amount}`;
    const drawn = bar(values[at], values);
    drawn.append(element("b", {}, key ? percent(values[at]) : values[at].toLocaleString("en", { notation: "compact" })));
    const tick = (values.length - 1 - at) / barsPerTick; // counted from the right
    const label =
      Number.isInteger(tick) && element("small", { className: tick % 2 ? "minor" : "" }, tickText(span, period));
    const className = at > 0 && span.start > period.bars[at - 1].end ? "after-gap" : "";
    // Earlier and Later do the same for the keyboard.
    const href = link(state, endingAt(span.end, period));
    return element("a", { href, className, title, ariaLabel: title, tabIndex: -1 }, drawn, label);
  };
  const subject = key ? `“${key}”` : state.q.trim() ? "All matches" : "All documents";
  const measure = `${key ? "as a share of the hits " : ""}per ${period.name}`;
  const skipped = Math.round((period.start - period.bars.at(-2).end) / period.length);
  const gap = skipped > 0 && `. The dotted line skips ${counted(skipped, period.name)} with no hits.`;
  byId("chart").style.setProperty("--hue", nodes.find((node) => node.key === key)?.hue ?? 265);
  byId("chart").replaceChildren(
    element("figcaption", {}, element("b", { dir: "auto" }, subject), ` ${measure}`, gap),
    element("div", { className: `bars ${values.length > MOST_NUMBERS ? "dense" : ""}` }, ...period.bars.map(column)),
  );
}

function bar(value, values) {
  const made = element("i", { className: value ? "" : "none" });
  made.style.height = `${value && (100 * value) / Math.max(...values)}%`;
  return made;
}
