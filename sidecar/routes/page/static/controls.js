// The controls of Rising: the period's length, its end, and the date field. They are made once and only updated, so a
// click or a half-typed date outlasts an answer that comes meanwhile.

import { byId, element } from "./dom.js";
import { dateFields, periodOf, PERIODS } from "./period.js";
import { current, link } from "./state.js";
import { endOf, inputValue, spanText, stamp } from "./times.js";

const FIRST_WHOLE_YEAR = "1000"; // an earlier one is still being typed

const { until: untilInput, date: dateSelect } = byId("period").elements;

function control(key, text, properties) {
  const made = element("a", properties, text);
  made.dataset.key = key;
  return [key, made];
}
const capitalised = (name) => name[0].toUpperCase() + name.slice(1);
const step = (name, text) => control(name, text, { className: "button", ariaLabel: name, title: name });
const lengths = Object.fromEntries(Object.keys(PERIODS).map((name) => control(name, capitalised(name))));
const steps = Object.fromEntries([step("Earlier", "‹"), step("Later", "›"), step("Latest", "»")]);
byId("lengths").append(...Object.values(lengths));
byId("steps").append(...Object.values(steps));

let shown = null; // the last period that was answered, and its state
let isTyped = false; // whether the date in the input is the viewer's, and not ours

addEventListener("popstate", () => (isTyped = false));

/** Calls `go` with a link when the viewer picks an end or a date field. */
export function onPeriodChoice(go) {
  dateSelect.addEventListener("change", () => go(link(current(), { date: dateSelect.value, until: "", topics: [] })));
  for (const type of ["keydown", "input"]) untilInput.addEventListener(type, () => (isTyped = true));
  untilInput.addEventListener("change", () => {
    if (untilInput.validity.valid) go(link(current(), { until: untilInput.value && stamp(endOf(untilInput)) }));
    if (untilInput.validity.valid || untilInput.value >= FIRST_WHOLE_YEAR) explainTheDate();
  });
  untilInput.addEventListener("blur", explainTheDate);
  byId("period").addEventListener("submit", (event) => {
    event.preventDefault();
    explainTheDate();
  });
}

function explainTheDate() {
  const { oldest, latest, inDays } = shown.period;
  const range = spanText({ start: oldest, end: latest, inDays });
  byId("range").textContent = untilInput.validity.valid ? "" : `Choose a date that the documents cover: ${range}.`;
}

/** Call when a state is asked for. The controls then lead on from it, and not from the answer that is still shown. */
export function expectPeriod(asked) {
  if (document.activeElement !== untilInput) isTyped = false;
  const hasSameDates = asked.index === shown?.state.index && asked.date === shown.state.date;
  for (const id of ["lengths", "steps"]) byId(id).inert = asked.index !== shown?.state.index;
  if (hasSameDates && Object.hasOwn(PERIODS, asked.period)) {
    update(periodOf(asked.period, asked.until, shown.period), asked);
  } else {
    linkLengths(asked);
  }
}

export function showPeriod({ period, fields }, state) {
  byId("period").hidden = !period;
  byId("results").classList.toggle("rising", Boolean(period));
  if (!period) return;
  shown = { period, state };
  for (const id of ["lengths", "steps"]) byId(id).inert = false;
  update(period, state);
  const names = dateFields(fields);
  if (String(names) !== String([...dateSelect.options].map((option) => option.value))) {
    dateSelect.replaceChildren(...names.map((name) => new Option(name, name)));
  }
  dateSelect.value = period.field;
  dateSelect.closest("label").hidden = names.length < 2;
}

function linkLengths(state) {
  for (const [name, made] of Object.entries(lengths)) {
    made.setAttribute("href", link(state, { period: name }));
    made.ariaCurrent = name === state.period ? "true" : null;
  }
}

function update(period, state) {
  linkLengths(state);
  const ends = {
    Earlier: period.start > period.oldest ? period.start : null,
    Later: period.end < period.latest ? period.end + period.length : null,
    Latest: period.end === period.latest ? null : period.latest,
  };
  for (const [name, end] of Object.entries(ends)) {
    if (end === null) steps[name].removeAttribute("href");
    else steps[name].setAttribute("href", link(state, endingAt(end, period)));
  }
  if (isTyped) return;
  const written = (time) => inputValue(time, period.inDays);
  Object.assign(untilInput, {
    type: period.inDays ? "date" : "datetime-local",
    min: written(Math.min(period.oldest + 1, period.end)),
    max: written(Math.max(period.latest, period.end)),
    value: written(period.end),
  });
  byId("range").textContent = "";
}

/** The latest period has no end in its URL, so that it follows new documents. */
export const endingAt = (end, period) => ({ until: end >= period.latest ? "" : stamp(end) });
