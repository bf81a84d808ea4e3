// Writes times for people. Hours are the viewer's own. Whole days are UTC's, as the cluster reads a date with no time.

import { DAY } from "./period.js";

const DATE = { day: "numeric", month: "short", year: "numeric" };
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };

const format = (options) => new Intl.DateTimeFormat("en", options);
const days = format({ ...DATE, timeZone: "UTC" });

export const spanText = (span) =>
  span.inDays
    ? days.formatRange(span.start, span.end - 1)
    : format({ ...DATE, ...CLOCK, timeZoneName: "short" }).formatRange(span.start, span.end);

export const timeText = (time) => (time % DAY ? format({ ...DATE, ...CLOCK }) : days).format(time);

/** A bar's first and last day or time, in lines that suit an axis. It names its year if that is not the `period`'s. */
export function tickText({ start, end, inDays }, period) {
  const day = { day: "numeric", month: "short" };
  const isYearLong = end - start > 31 * DAY;
  const inWholeDays = { ...(isYearLong ? DATE : day), timeZone: "UTC" };
  const inHours = { ...(end - start >= DAY && day), ...CLOCK };
  const [first, last] = (inDays ? [start, end - 1] : [start, end]).map(format(inDays ? inWholeDays : inHours).format);
  const text = first === last ? first : `${first} –\n${last}`;
  const [year, periodsYear] = [end, period.end].map((time) => new Date(time - 1).getUTCFullYear());
  return inDays && !isYearLong && year !== periodsYear ? `${text}, ${year}` : text;
}

/** A time as the URL holds it. */
export const stamp = (time) => new Date(time).toISOString().replace(":00.000Z", "Z");

/** The value of a date or time input for the end of a span. A date is the span's last day. */
export function inputValue(end, inDays) {
  const shifted = inDays ? end - 1 : end - new Date(end).getTimezoneOffset() * 60_000;
  return new Date(shifted).toISOString().slice(0, inDays ? 10 : 16);
}

export const endOf = (input) => Date.parse(input.value) + (input.type === "date" ? DAY : 0);
