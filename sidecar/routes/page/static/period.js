// The period in which topics rose, and the longer one that it is compared with. Times are in milliseconds.

import { call, Failure, gapIn, url } from "./api.js";
import { TOP } from "./fields.js";
import { wordsOf } from "./title.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

// The longer period is `count` times the `length`. Both end on a whole `step`, so that they hold still for a while.
export const PERIODS = {
  hour: { length: HOUR, count: 24, step: MINUTE },
  day: { length: DAY, count: 14, step: HOUR },
  week: { length: 7 * DAY, count: 12, step: DAY },
  month: { length: 30 * DAY, count: 12, step: DAY },
  year: { length: 365 * DAY, count: 10, step: DAY },
};

const ENOUGH_MATCHES = 200; // with fewer, a rise is hard to tell from chance
const CLOCK_SKEW = 15 * MINUTE; // by which a document's date may be ahead of the viewer's clock
const MOST_DATE_FIELDS = 20;
const BEGINNINGS = ["timestamp", "created", "published", "received", "sent", "opened", "date", "time"];

/** The names of the date fields. Those that say when a document came to be are first. */
export function dateFields(fields) {
  const rank = (name) => {
    const words = wordsOf(name).filter(Boolean);
    const at = BEGINNINGS.findIndex((word) => words.includes(word));
    return (at < 0 ? BEGINNINGS.length : at) + words.length / 100;
  };
  const names = fields.filter((field) => field.isDate && field.places[0] === TOP).map(({ name }) => name);
  return names.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_DATE_FIELDS);
}

/** A range query. A span with no `start` or no `end` is open on that side. */
export function during({ field, start, end }) {
  const [gte, lt] = [start, end].map((time) => (time === undefined ? undefined : new Date(time).toISOString()));
  return { range: { [field]: { gte, lt, format: "strict_date_optional_time" } } };
}

/**
 * The period that the state names. What it leaves open is chosen to suit the documents. It also says whether the query
 * `hasMatches` at any time, the date of the `lastBefore` the period, and how many are `ahead` of the present.
 * A `gap` says that part of the index did not answer these questions.
 */
export async function choosePeriod(state, fields, query, signal) {
  let gap = "";
  async function ask(body) {
    const reply = await call(url(state.index, "_search"), { size: 0, track_total_hits: false, ...body }, signal);
    gap ||= gapIn(reply);
    return reply;
  }
  const chosenFirst = dateFields(fields).toSorted((a, b) => (b === state.date) - (a === state.date));
  const dates = await datesOf(chosenFirst, ask);
  if (!dates) throw gap ? new Failure(503, gap) : new Failure(400, { type: "no_dates" });
  const periods = Object.keys(PERIODS).map((name) => periodOf(name, state.until, dates));
  const period = periods.find(({ name }) => name === state.period) ?? (await shortestUseful(periods, query, ask));

  const { field, start, latest } = period;
  const aggs = {
    before: { filter: during({ field, end: start }), aggs: { last: { max: { field } } } },
    ahead: { filter: during({ field, start: latest }) },
  };
  const { hits, aggregations } = await ask({ query, aggs, track_total_hits: 1 });
  const lastBefore = aggregations.before.last.value;
  return {
    ...period,
    bars: barsOf(period, lastBefore),
    hasMatches: hits.total.value > 0,
    gap,
    lastBefore,
    ahead: period.end >= latest ? aggregations.ahead.doc_count : 0,
  };
}

/** The first of the fields that has dates, with the `oldest` and the `newest`. Null if none has. */
async function datesOf(names, ask) {
  const ends = (field, at) => ["min", "max"].map((end) => [`${end}${at}`, { [end]: { field } }]);
  // Asked even of no fields, so that a forbidden or missing index is told as such.
  const found = (await ask({ aggs: Object.fromEntries(names.flatMap(ends)) })).aggregations ?? {};
  const at = names.findIndex((_, one) => Number.isFinite(found[`max${one}`]?.value));
  if (at < 0) return null;
  const [field, oldest, last] = [names[at], found[`min${at}`].value, found[`max${at}`].value];
  const present = Date.now() + CLOCK_SKEW;
  if (last <= present || oldest > present) return { field, oldest, newest: last };
  // One date in the future, such as a slip of the pen, must not lead to a period with nothing else in it.
  const past = await ask({ query: during({ field, end: present }), aggs: { newest: { max: { field } } } });
  return { field, oldest, newest: past.aggregations.newest.value ?? last };
}

/** It ends at `until`, or else with the newest document, however old that is. */
export function periodOf(name, until, { field, oldest, newest }) {
  const { length } = PERIODS[name];
  // Dates with no time of day stand at midnight in UTC, and so must the edges of their days.
  const hasWholeDays = oldest % DAY === 0 && newest % DAY === 0;
  const step = hasWholeDays && length === DAY ? DAY : PERIODS[name].step;
  const latest = (Math.floor(newest / step) + 1) * step;
  const end = Number.isNaN(Date.parse(until)) ? latest : Math.ceil(Date.parse(until) / step) * step;
  return { field, oldest, newest, name, length, latest, start: end - length, end, inDays: step === DAY };
}

/**
 * The spans that the period is compared with, and then the period itself. If the usual spans before it hold no match,
 * they are moved back to end with the last that does.
 */
function barsOf({ name, length, start, oldest, inDays }, lastBefore) {
  const usual = PERIODS[name].count - 1;
  const emptySpans = lastBefore === null ? 0 : Math.ceil((start - lastBefore) / length) - 1;
  const end = emptySpans < usual ? start : start - emptySpans * length;
  const count = Math.max(1, Math.min(usual, Math.ceil((end - oldest) / length))); // not long before the index begins
  const starts = Array.from({ length: count }, (_, at) => end - (count - at) * length);
  return [...starts, start].map((from) => ({ start: from, end: from + length, inDays }));
}

/** The shortest period with enough matches, or else the fullest. It is best with earlier matches to compare them with. */
async function shortestUseful(periods, query, ask) {
  const spans = periods.flatMap((one) => [one, { field: one.field, end: one.start }]);
  const reply = await ask({ query, aggs: { spans: { filters: { filters: spans.map(during) } } } });
  const counts = reply.aggregations.spans.buckets.map((bucket) => bucket.doc_count);
  const hasWholeDays = periods.find(({ name }) => name === "day").inDays;
  const filled = periods
    .map((period, at) => ({ period, now: counts[2 * at], before: counts[2 * at + 1] }))
    .filter(({ period, now }) => now && !(hasWholeDays && period.length < DAY));
  const fullest = (some) => some.toSorted((a, b) => b.now - a.now)[0];
  const useful = filled.filter(({ now, before }) => 2 * before >= now);
  const chosen = useful.find(({ now }) => now >= ENOUGH_MATCHES) ?? fullest(useful) ?? fullest(filled);
  return chosen?.period ?? periods.find(({ name }) => name === "week");
}
