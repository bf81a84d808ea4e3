// The period in which topics rose, and the longer one that it is compared with. Times are in milliseconds.

import { call, Failure, url } from "./api.js";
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

export function during({ field, start, end }) {
  const [gte, lt] = [start, end].map((time) => new Date(time).toISOString());
  return { range: { [field]: { gte, lt, format: "strict_date_optional_time" } } };
}

/** The period that the state names. What it leaves open is chosen to suit the documents. */
export async function choosePeriod(state, fields, query, signal) {
  const ask = async (body) =>
    (await call(url(state.index, "_search"), { size: 0, track_total_hits: false, ...body }, signal)).aggregations ?? {};
  const dates = await datesOf(
    dateFields(fields).filter((name) => !state.date || name === state.date),
    ask,
  );
  const until = Date.parse(state.until);
  const periods = Object.keys(PERIODS).map((name) => periodOf(name, until, dates));
  return periods.find(({ name }) => name === state.period) ?? shortestUseful(periods, query, ask);
}

/** The first of the fields that has dates, with the `oldest` and the `newest`. */
async function datesOf(names, ask) {
  const ends = (field, at) => ["min", "max"].map((end) => [`${end}${at}`, { [end]: { field } }]);
  // Asked even of no fields, so that a forbidden or missing index is told as such.
  const found = await ask({ aggs: Object.fromEntries(names.flatMap(ends)) });
  const at = names.findIndex((_, one) => Number.isFinite(found[`max${one}`]?.value));
  if (at < 0) throw new Failure(400, { type: "no_dates" });
  const [field, oldest, last] = [names[at], found[`min${at}`].value, found[`max${at}`].value];
  if (last <= Date.now() || oldest > Date.now()) return { field, oldest, newest: last };
  // One date in the future, such as a slip of the pen, must not lead to a period with nothing else in it.
  const past = await ask({ query: { range: { [field]: { lte: "now" } } }, aggs: { newest: { max: { field } } } });
  return { field, oldest, newest: past.newest.value ?? last };
}

/** It ends at `until`, or else with the newest document, however old that is. */
function periodOf(name, until, dates) {
  const { length, count, step } = PERIODS[name];
  const latest = (Math.floor(dates.newest / step) + 1) * step;
  const end = Number.isNaN(until) ? latest : Math.ceil(until / step) * step;
  // A chart does not begin long before the index does.
  const shown = Math.max(2, Math.min(count, Math.ceil((end - dates.oldest) / length)));
  const bars = Array.from({ length: shown }, (_, at) => end - (shown - at) * length);
  return {
    ...dates,
    name,
    length,
    latest,
    start: end - length,
    end,
    bars: bars.map((start) => ({ start, end: start + length })),
  };
}

/** The shortest period with enough matches, or else the fullest. Either needs earlier matches to be compared with. */
async function shortestUseful(periods, query, ask) {
  const spans = periods.flatMap((one) => [one, { ...one, start: one.bars[0].start, end: one.start }]);
  const { spans: counted } = await ask({ query, aggs: { spans: { filters: { filters: spans.map(during) } } } });
  const useful = periods
    .map((period, at) => ({
      period,
      now: counted.buckets[2 * at].doc_count,
      before: counted.buckets[2 * at + 1].doc_count,
    }))
    .filter(({ now, before }) => now && 2 * before >= now);
  const chosen = useful.find(({ now }) => now >= ENOUGH_MATCHES) ?? useful.sort((a, b) => b.now - a.now)[0];
  return chosen?.period ?? periods[0];
}
