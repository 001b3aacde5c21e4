/** The shape of conditions, which the API's schema leaves open. */

import { hashKey } from "@tanstack/react-query";
import type { Validator } from "../lib/validators";

export type Field = string | { metric: string; days: number };
export type Scalar = string | number | boolean;

export type FieldTest = {
  field: Field;
  is?: Scalar | Scalar[];
  contains?: string;
  at_least?: string | number;
  at_most?: string | number;
  within_days?: number;
};

export type Condition =
  | { all: Condition[] }
  | { any: Condition[] }
  | { not: Condition }
  | { in_category: string }
  | FieldTest;

/** The condition with no tests. */
export const BLANK: Condition = { all: [] };

/** JSON with its keys sorted, so that equal values have equal texts. */
export const toStableJson = (value: unknown) => hashKey([value]).slice(1, -1);

export const isBlank = (condition: Condition) => toStableJson(condition) === toStableJson(BLANK);

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** Checks only the structure that rendering needs. The server validates the rest. */
function isCondition(value: unknown): boolean {
  if (!isObject(value)) return false;
  const { field, ...tests } = value;
  if (field !== undefined) {
    const isField = isObject(field) ? typeof field.metric === "string" : typeof field === "string";
    const values = Object.values(tests).flat();
    return isField && values.length > 0 && values.every((one) => typeof one !== "object");
  }
  if (Object.keys(value).length !== 1) return false;
  const parts = value.all ?? value.any;
  if (Array.isArray(parts)) return parts.every(isCondition);
  return typeof value.in_category === "string" || isCondition(value.not);
}

export const validateCondition: Validator = (text) => {
  try {
    return isCondition(JSON.parse(text)) ? undefined : "a filter";
  } catch {
    return "a filter";
  }
};

export const parseCondition = (text?: string) => (text ? (JSON.parse(text) as Condition) : BLANK);
