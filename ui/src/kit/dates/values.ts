/** Converts between a date field's text and React Aria's values, and checks what was typed. */

import { parseAbsolute, parseDate, toCalendarDate, type DateValue } from "@internationalized/date";
import type { DateFieldState } from "react-stately/useDateFieldState";
import { formatDateRange, fromInput, shopZone, today, toInput } from "../../lib/time";

export type Granularity = "day" | "minute" | "second";

/** A filter's end is the start of the next day, which must have four digits too. */
const LAST_DAY = "9999-12-30";

export function parseValue(text: string, granularity: Granularity): DateValue | null {
  try {
    return granularity === "day" ? parseDate(text) : parseAbsolute(fromInput(text)!, shopZone());
  } catch {
    return null;
  }
}

export function formatValue(value: DateValue | null, granularity: Granularity) {
  if (!value) return "";
  return "timeZone" in value && granularity !== "day"
    ? toInput(value.toAbsoluteString(), granularity)
    : value.toString();
}

export const midnight = (granularity: Granularity) => parseValue(today(), granularity)!;

export const onDay = ({ year, month, day }: DateValue, time: DateValue) =>
  time.set({ year, month, day });

const numbers = ({ segments }: DateFieldState) =>
  segments.filter(({ isEditable, type }) => isEditable && type !== "dayPeriod");

export const isBlank = (state: DateFieldState) =>
  numbers(state).every(({ isPlaceholder }) => isPlaceholder);

/** While what is shown is no real time, React Aria keeps the value from before. */
function showsValue(state: DateFieldState) {
  return numbers(state).every(({ type, value: shown = NaN }) => {
    const own = (state.value as unknown as Record<string, number> | null)?.[type] ?? NaN;
    return type === "hour" ? own % 12 === shown! % 12 : own === shown;
  });
}

/** Says why a value cannot be used. With `state`, it also checks what the field shows. */
export function findFault(
  value: DateValue | null,
  { max = LAST_DAY, required }: { max?: string; required?: boolean },
  state?: DateFieldState,
) {
  if (state && !isBlank(state)) {
    const what = state.granularity === "day" ? "date" : "date and time";
    if (state.segments.some(({ isEditable, isPlaceholder }) => isEditable && isPlaceholder))
      return `Fill in the whole ${what}.`;
    if (!showsValue(state)) return `There is no such ${what}.`;
  }
  if (!value) return required ? "Give a date." : undefined;
  if (value.year < 1000) return "Type the year with four digits.";
  if (toCalendarDate(value).compare(parseDate(max)) > 0)
    return `Choose ${formatDateRange(max, max)} or earlier.`;
}
