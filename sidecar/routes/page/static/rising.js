// Rising: the choice of a period, each topic's rise, and the charts of counts over time.

import { byId, counted, element } from "./dom.js";
import { dateFields, PERIODS } from "./period.js";
import { current, link } from "./state.js";
import { endOf, inputValue, isInDays, spanText, stamp, tickText } from "./times.js";

const TICKS = 6;

const { until: untilInput, date: dateSelect } = byId("period").elements;

/** Calls `go` with a link when the viewer picks an end or a date field. */
export function onPeriodChoice(go) {
  byId("period").addEventListener("submit", (event) => event.preventDefault());
  dateSelect.addEventListener("change", () => go(link(current(), { date: dateSelect.value, until: "", topics: [] })));
  // A year that is half typed is out of range.
  untilInput.addEventListener("change", () => {
    if (untilInput.validity.valid) go(link(current(), { until: untilInput.value && stamp(endOf(untilInput)) }));
  });
}

export function showPeriod({ period, fields }, state) {
  byId("period").hidden = byId("chart").hidden = !period;
  byId("results").classList.toggle("rising", Boolean(period));
  if (!period) return;
  const control = (key, text, changes, properties) => {
    const made = element("a", { ...(changes && { href: link(state, changes) }), ...properties }, text);
    made.dataset.key = key;
    return made;
  };
  const length = (name) =>
    control(
      name,
      name[0].toUpperCase() + name.slice(1),
      { period: name },
      { ariaCurrent: name === period.name || null },
    );
  byId("lengths").replaceChildren(...Object.keys(PERIODS).map(length));

  const step = (name, text, end) =>
    control(name, text, end && endingAt(end, period), { className: "button", ariaLabel: name, title: name });
  const hasLater = period.end < period.latest;
  byId("steps").replaceChildren(
    step("Earlier", "‹", period.start > period.oldest && period.start),
    step("Later", "›", hasLater && period.end + period.length),
    state.until && period.end !== period.latest ? step("Latest", "Latest", period.latest) : "",
  );

  const inDays = isInDays(period);
  const [min, max] = [Math.min(period.oldest + 1, period.end), Math.max(period.latest, period.end)];
  const type = inDays ? "date" : "datetime-local";
  const wanted = { type, min: inputValue(min, inDays), max: inputValue(max, inDays) };
  // Setting any of these again would disturb someone who is still typing.
  for (const [name, value] of Object.entries({ ...wanted, value: inputValue(period.end, inDays) })) {
    if (untilInput[name] !== value) untilInput[name] = value;
  }

  const names = dateFields(fields);
  dateSelect.replaceChildren(...names.map((name) => new Option(name, name, false, name === period.field)));
  dateSelect.closest("label").hidden = names.length < 2;
}

/** The latest period has no end in its URL, so that it follows new documents. */
const endingAt = (end, period) => ({ until: end >= period.latest ? "" : stamp(end) });

/** What follows a topic's name in the list: how much it rose, and its small chart. */
export function trendOf(node, facet, counts) {
  const [before, allBefore] = [node.background - node.count, facet.bg_count - facet.doc_count];
  const factor = node.count / facet.doc_count / (before / allBefore);
  const times = `${factor.toLocaleString("en", { maximumFractionDigits: factor < 10 ? 1 : 0 })}×`;
  const title = `${share(node.count, facet.doc_count)} of this period, ${share(before, allBefore)} before it`;
  const bars = counts?.map((count) => bar(count, counts)) ?? [];
  return [
    element("span", { className: "rise", title }, before > 0 ? `${times} usual` : "new"),
    element("span", { className: "bars", role: "img", ariaLabel: `Counts over time: ${counts?.join(", ")}` }, ...bars),
  ];
}

const share = (part, whole) =>
  (Math.max(0, part) / whole || 0).toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });

/** The large chart, of the chosen topic or else of all matches. A click on a bar moves the period there. */
export function showChart({ period }, { all, byKey }, nodes, state) {
  const [key] = state.topics;
  const counts = key ? (byKey.get(key) ?? all?.map(() => 0)) : all;
  byId("chart").hidden = !counts;
  if (!counts) return;
  const column = (span, at) => {
    const hasTick = (counts.length - 1 - at) % Math.ceil(counts.length / TICKS) === 0;
    const title = `${spanText(span)}: ${counted(counts[at], "hit")}`;
    const drawn = bar(counts[at], counts);
    drawn.append(element("b", {}, counts[at].toLocaleString("en", { notation: "compact" })));
    // Earlier and Later do the same for the keyboard.
    const properties = { href: link(state, endingAt(span.end, period)), title, ariaLabel: title, tabIndex: -1 };
    return element("a", properties, drawn, hasTick && element("small", {}, tickText(span)));
  };
  const subject = key ? `“${key}”` : state.q.trim() ? "All matches" : "All documents";
  byId("chart").style.setProperty("--hue", nodes.find((node) => node.key === key)?.hue ?? 265);
  byId("chart").replaceChildren(
    element("figcaption", {}, element("b", { dir: "auto" }, subject), ` per ${period.name}`),
    element("div", { className: `bars ${counts.length > 14 ? "dense" : ""}` }, ...period.bars.map(column)),
  );
}

function bar(count, counts) {
  const made = element("i", { className: count ? "" : "none" });
  made.style.height = `${(100 * count) / Math.max(1, ...counts)}%`;
  return made;
}
