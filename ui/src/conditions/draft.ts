/** A condition as it is being written: rows that may be unfinished, in groups. */

import { validateDate } from "../lib/validators";
import { fromInput, fromInputInclusive, toInput } from "../lib/time";
import { BLANK, toText, type Condition, type Field, type FieldTest } from "./condition";
import { kindOf, scale, type Kind } from "./fields";

/** Stands where a field would, for a test of membership. */
export const CATEGORY = "in_category";
export const MOST_DAYS = 36_500;

const TEXT = {
  is: "is",
  "not is": "is not",
  contains: "contains",
  "not contains": "does not contain",
};
const RANGE = { at_least: "at least", at_most: "at most", between: "between" };

/** The tests that each kind of field offers. One that starts with `not` is the opposite of the rest. */
const TESTS: Record<Kind | typeof CATEGORY, Record<string, string>> = {
  text: TEXT,
  anything: { ...TEXT, ...RANGE },
  number: RANGE,
  share: RANGE,
  flag: { yes: "in stock", no: "sold out" },
  time: {
    within_days: "in the last",
    "not within_days": "not in the last",
    at_least: "from",
    at_most: "up to",
  },
  [CATEGORY]: { in: "is", "not in": "is not" },
};

export const testsOf = (field: Field) => TESTS[field === CATEGORY ? field : kindOf(field)];

export const withoutNot = (test: string) => test.replace(/^not /, "");

export interface Row {
  key: number;
  field: Field;
  test: string;
  /** As typed: the choices of `is`, the two ends of `between`, or else one value. */
  values: string[];
}

export interface Group {
  key: number;
  match: "all" | "any" | "not all" | "not any";
  parts: Part[];
}

/** Written through the API in a way that no row can hold. It is shown in words, and kept as it is. */
interface Fixed {
  key: number;
  fixed: Condition;
}

export type Part = Row | Group | Fixed;

let keys = 0;

export const newRow = (field: Field, test = Object.keys(testsOf(field))[0]!): Row => ({
  key: ++keys,
  field,
  test,
  values: [""],
});

export const newGroup = (match: Group["match"], parts: Part[]): Group => ({
  key: ++keys,
  match,
  parts,
});

function typed(field: Field, test: string, text = "") {
  const kind = kindOf(field);
  if (kind === "time") {
    if (!text || validateDate(text)) return undefined;
    return test === "at_most" ? fromInputInclusive(`${text}T23:59:59`) : fromInput(text);
  }
  const number = text.trim() ? Number(text) : NaN;
  if (kind === "share") return number >= 0 && number <= 100 ? scale(number, 0.01) : undefined;
  return Number.isFinite(number) ? number : undefined;
}

function fromRow({ field, test, values }: Row): Condition | undefined {
  const [text = "", second] = values.map((value) => value.trim());
  const [first, last] = [typed(field, test, text), typed(field, test, second)];
  switch (withoutNot(test)) {
    case "in":
      return text ? { in_category: text } : undefined;
    case "yes":
    case "no":
      return { field, is: test === "yes" };
    case "is": {
      const is = [...new Set(values.flatMap((value) => value.trim() || []))];
      return is.length > 0 ? { field, is: is.length > 1 ? is : is[0] } : undefined;
    }
    case "contains":
      return text ? { field, contains: text } : undefined;
    case "within_days":
      return /^\d+$/.test(text) && +text <= MOST_DAYS ? { field, within_days: +text } : undefined;
    case "between":
      if (first === undefined || last === undefined) return undefined;
      return { field, at_least: Math.min(+first, +last), at_most: Math.max(+first, +last) };
    default:
      return first === undefined ? undefined : { field, [test]: first };
  }
}

function finished(part: Part): Condition | undefined {
  if ("fixed" in part) return part.fixed;
  const test = "match" in part ? part.match : part.test;
  const condition = "match" in part ? fromGroup(part) : fromRow(part);
  return condition && test !== withoutNot(test) ? { not: condition } : condition;
}

function fromGroup({ match, parts }: Group): Condition | undefined {
  const done = parts.flatMap((part) => finished(part) ?? []);
  if (done.length < 2) return done[0];
  return withoutNot(match) === "all" ? { all: done } : { any: done };
}

/** Leaves out the rows that are unfinished. */
export const toCondition = (draft: Group) => finished(draft) ?? BLANK;

function toRow({ field, ...tests }: FieldTest): Pick<Row, "field" | "test" | "values"> {
  const kind = kindOf(field);
  if (kind === "flag") return { field, test: tests.is ? "yes" : "no", values: [""] };
  const { at_least, at_most } = tests;
  const [test = "", given] =
    at_least !== undefined && at_most !== undefined
      ? ["between", [at_least, at_most]]
      : (Object.entries(tests)[0] ?? []);
  const values = [given ?? ""].flat().map((value) => {
    if (kind === "share") return String(scale(value, 100));
    const time = kind === "time" && typeof value === "string" && Date.parse(value);
    return time ? toInput(new Date(time).toISOString()).slice(0, 10) : String(value);
  });
  return { field, test, values };
}

function toPart(condition: Condition): Part {
  const [not, inner] = "not" in condition ? (["not ", condition.not] as const) : ["", condition];
  const fixed = { key: ++keys, fixed: condition };
  if ("not" in inner) return fixed;
  if ("all" in inner || "any" in inner) {
    const [match, parts] = "all" in inner ? ["all", inner.all] : ["any", inner.any];
    if (parts.length === 0) return fixed;
    return newGroup(`${not}${match}` as Group["match"], parts.map(toPart));
  }
  const read =
    "field" in inner ? toRow(inner) : { field: CATEGORY, test: "in", values: [inner.in_category] };
  const row = { ...read, key: fixed.key, test: not + read.test };
  const isFaithful = row.test in testsOf(row.field) && toText(finished(row)) === toText(condition);
  return isFaithful ? row : fixed;
}

export function toDraft(condition: Condition): Group {
  if (toText(condition) === toText(BLANK)) return newGroup("all", []);
  const part = toPart(condition);
  return "match" in part ? part : newGroup("all", [part]);
}
