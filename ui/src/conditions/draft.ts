/** The editable form of a condition: groups of rows, which may be incomplete. */

import { validateDate } from "../lib/validators";
import { fromInput, fromInputInclusive, toInput } from "../lib/time";
import { BLANK, toStableJson, type Condition, type Field, type FieldTest } from "./condition";
import { kindOf, scale, type FieldKind } from "./fields";

/** A pseudo-field for testing category membership. */
export const CATEGORY = "in_category";
export const MAX_DAYS = 36_500;

const TEXT = {
  is: "is",
  "not is": "is not",
  contains: "contains",
  "not contains": "does not contain",
};
const RANGE = { at_least: "at least", at_most: "at most", between: "between" };

/** The tests that each kind of field offers. The prefix `not` negates a test. */
const TESTS: Record<FieldKind | typeof CATEGORY, Record<string, string>> = {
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

export interface DraftRow {
  key: number;
  field: Field;
  test: string;
  /** The raw input: the choices of `is`, the two ends of `between`, or else one value. */
  values: string[];
}

export interface DraftGroup {
  key: number;
  match: "all" | "any" | "not all" | "not any";
  parts: DraftNode[];
}

/** A condition from the API that no row can express. It is displayed and saved unchanged. */
interface ReadOnlyNode {
  key: number;
  fixed: Condition;
}

export type DraftNode = DraftRow | DraftGroup | ReadOnlyNode;

let lastKey = 0;

export const newRow = (field: Field, test = Object.keys(testsOf(field))[0]!): DraftRow => ({
  key: ++lastKey,
  field,
  test,
  values: [""],
});

export const newGroup = (match: DraftGroup["match"], parts: DraftNode[]): DraftGroup => ({
  key: ++lastKey,
  match,
  parts,
});

function parseValue(field: Field, test: string, text = "") {
  const kind = kindOf(field);
  if (kind === "time") {
    if (!text || validateDate(text)) return undefined;
    return test === "at_most" ? fromInputInclusive(`${text}T23:59:59`) : fromInput(text);
  }
  const number = text.trim() ? Number(text) : NaN;
  if (kind === "share") return number >= 0 && number <= 100 ? scale(number, 0.01) : undefined;
  return Number.isFinite(number) ? number : undefined;
}

function fromRow({ field, test, values }: DraftRow): Condition | undefined {
  const [text = "", second] = values.map((value) => value.trim());
  const [first, last] = [parseValue(field, test, text), parseValue(field, test, second)];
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
      return /^\d+$/.test(text) && +text <= MAX_DAYS ? { field, within_days: +text } : undefined;
    case "between":
      if (first === undefined || last === undefined) return undefined;
      return { field, at_least: Math.min(+first, +last), at_most: Math.max(+first, +last) };
    default:
      return first === undefined ? undefined : { field, [test]: first };
  }
}

function fromNode(part: DraftNode): Condition | undefined {
  if ("fixed" in part) return part.fixed;
  const test = "match" in part ? part.match : part.test;
  const condition = "match" in part ? fromGroup(part) : fromRow(part);
  return condition && test !== withoutNot(test) ? { not: condition } : condition;
}

function fromGroup({ match, parts }: DraftGroup): Condition | undefined {
  const done = parts.flatMap((part) => fromNode(part) ?? []);
  if (done.length < 2) return done[0];
  return withoutNot(match) === "all" ? { all: done } : { any: done };
}

/** Leaves out the rows that are unfinished. */
export const toCondition = (draft: DraftGroup) => fromNode(draft) ?? BLANK;

function toRow({ field, ...tests }: FieldTest): Pick<DraftRow, "field" | "test" | "values"> {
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

function toNode(condition: Condition): DraftNode {
  const [not, inner] = "not" in condition ? (["not ", condition.not] as const) : ["", condition];
  const fixed = { key: ++lastKey, fixed: condition };
  if ("not" in inner) return fixed;
  if ("all" in inner || "any" in inner) {
    const [match, parts] = "all" in inner ? ["all", inner.all] : ["any", inner.any];
    if (parts.length === 0) return fixed;
    return newGroup(`${not}${match}` as DraftGroup["match"], parts.map(toNode));
  }
  const read =
    "field" in inner ? toRow(inner) : { field: CATEGORY, test: "in", values: [inner.in_category] };
  const row = { ...read, key: fixed.key, test: not + read.test };
  const roundTrips =
    row.test in testsOf(row.field) && toStableJson(fromNode(row)) === toStableJson(condition);
  return roundTrips ? row : fixed;
}

export function toDraft(condition: Condition): DraftGroup {
  if (toStableJson(condition) === toStableJson(BLANK)) return newGroup("all", []);
  const part = toNode(condition);
  return "match" in part ? part : newGroup("all", [part]);
}
