/** Every time on screen is in the shop's time zone, wherever the browser is. */

import { Temporal } from "temporal-polyfill";

let timeZone = "UTC";

export function setShopZone(zone: string) {
  timeZone = zone;
}

export const shopZone = () => timeZone;

type Time = string | number;

const inShop = (time: Time) =>
  Temporal.Instant.fromEpochMilliseconds(new Date(time).getTime()).toZonedDateTimeISO(timeZone);

/** Whether clocks show this time twice, as on the night when they go back. */
export function isRepeatedTime(time: Time) {
  const local = inShop(time).toPlainDateTime();
  const [first, last] = (["earlier", "later"] as const).map((disambiguation) =>
    local.toZonedDateTime(timeZone, { disambiguation }),
  );
  return !first!.equals(last!);
}

function formatter(options: Intl.DateTimeFormatOptions) {
  let cached: { zone: string; format: Intl.DateTimeFormat } | undefined;
  return (time: Time) => {
    if (cached?.zone !== timeZone) {
      cached = { zone: timeZone, format: new Intl.DateTimeFormat([], { ...options, timeZone }) };
    }
    const offset = options.timeStyle && isRepeatedTime(time) ? ` UTC${inShop(time).offset}` : "";
    return cached.format.format(new Date(time)) + offset;
  };
}

export const formatTime = formatter({ timeStyle: "short" });
export const formatExactTime = formatter({ timeStyle: "medium" });
export const formatDate = formatter({ dateStyle: "medium" });
export const formatDay = formatter({ dateStyle: "full" });
export const formatShortDate = formatter({ month: "short", day: "numeric" });
export const formatDateTime = formatter({ dateStyle: "medium", timeStyle: "short" });
export const formatExactDateTime = formatter({ dateStyle: "medium", timeStyle: "medium" });

const calendar = new Intl.DateTimeFormat([], { dateStyle: "medium", timeZone: "UTC" });

/** Formats a range of dates, which are already in the shop's zone and must not be shifted. */
export const formatDateRange = (first: string, last: string) =>
  calendar.formatRange(new Date(first), new Date(last));

export function formatDuration(seconds: number) {
  const minutes = Math.floor(seconds / 60);
  const [days, hours] = [Math.floor(minutes / 1440), Math.floor(minutes / 60) % 24];
  if (days > 0) return `${days} d ${hours} h`;
  if (hours > 0) return `${hours} h ${minutes % 60} min`;
  return minutes > 0 ? `${minutes} min` : `${Math.floor(seconds)} s`;
}

/** Formats a duration to the second, because placements are billed by it. */
export function formatExactDuration(seconds: number) {
  const whole = Math.round(seconds);
  const parts = {
    d: whole / 86_400,
    h: (whole / 3600) % 24,
    min: (whole / 60) % 60,
    s: whole % 60,
  };
  const shown = Object.entries(parts).filter(([, amount]) => amount >= 1);
  return shown.map(([unit, amount]) => `${Math.floor(amount)} ${unit}`).join(" ") || "0 s";
}

/** The value of a time field that shows this time. It has an offset only where it needs one. */
export function toInput(time?: string | null, smallestUnit: "minute" | "second" = "minute") {
  if (!time) return "";
  const offset = isRepeatedTime(time) ? "auto" : "never";
  return inShop(time).toString({ smallestUnit, offset, timeZoneName: "never" });
}

/** The time that a date or time field means. */
export const fromInput = (value?: string) =>
  value
    ? Temporal.ZonedDateTime.from(`${value}[${timeZone}]`, { offset: "use" }).toInstant().toString()
    : undefined;

/** The end of the second that an input shows, so that a change listed at that time is included. */
export const fromInputInclusive = (value?: string) => fromInput(value)?.replace("Z", ".999999Z");

export const today = () => Temporal.Now.plainDateISO(timeZone).toString();

/** The shortest form that still tells when: the time today, the day this year, or else the date. */
export function formatBriefly(time: string) {
  const [then, now] = [toInput(time), today()];
  if (then.startsWith(now)) return formatTime(time);
  return then.startsWith(now.slice(0, 4)) ? formatShortDate(time) : formatDate(time);
}

export type Period = "day" | "week" | "month";

export const addPeriods = (date: string, periods: number, period: Period) =>
  Temporal.PlainDate.from(date)
    .add({ [`${period}s`]: periods })
    .toString();

/** The first and the last day of the period that a date is in. Weeks start on Monday. */
export function daysOf(date: string, period: Period): [string, string] {
  const day = Temporal.PlainDate.from(date);
  const elapsedDays = { day: 0, week: day.dayOfWeek - 1, month: day.day - 1 }[period];
  const first = addPeriods(date, -elapsedDays, "day");
  return [first, addPeriods(addPeriods(first, 1, period), -1, "day")];
}
