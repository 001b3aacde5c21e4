import type { Field, Scalar } from "../conditions/condition";
import { formatValue, kindOf, nameField, type FieldKind } from "../conditions/fields";
import { describeCondition, type NameOf } from "../conditions/describe";
import { capitalize } from "../lib/text";
import {
  conditionOf,
  orderOf,
  type RankKey,
  type SortDirection,
  type Ordering,
  type Template,
} from "./keys";

export const EVERY = { hour: "Every hour", day: "Every night" };

/** A recipe that only follows other categories runs when they change, not on a schedule. */
export const describeRuns = ({ rank, every }: Template) =>
  rank.every((key) => "like" in key) ? "At each change" : EVERY[every];

const NUMERIC_ORDERS = { desc: "highest first", asc: "lowest first" };
const TEXT_ORDERS = { asc: "A to Z", desc: "Z to A" };
const ORDERS: Record<FieldKind, Record<SortDirection, string>> = {
  number: NUMERIC_ORDERS,
  share: NUMERIC_ORDERS,
  text: TEXT_ORDERS,
  anything: { asc: "ascending", desc: "descending" },
  flag: { desc: "in stock first", asc: "sold out first" },
  time: { desc: "newest first", asc: "oldest first" },
};

export const ordersOf = (field: Field) => ORDERS[kindOf(field)];

const describeOrdering = (it: Ordering) => `${nameField(it.by)}, ${ordersOf(it.by)[orderOf(it)]}`;

export function describeKey(key: RankKey, category: NameOf): string {
  if ("first" in key) return `First: ${describeCondition(key.first, category)}`;
  if ("last" in key) return `Last: ${describeCondition(key.last, category)}`;
  if ("like" in key) return `In the order of ${category(key.like)}`;
  if ("by" in key) return `By ${describeOrdering(key)}`;
  const parts = key.blend.map((it) => `${describeOrdering(it)} (×${it.weight ?? 1})`);
  return `By a blend of ${parts.join(" and ")}`;
}

export const describeKeys = (keys: RankKey[], category: NameOf) =>
  keys.map((key) => describeKey(key, category)).join(". ");

const valueOf = (field: Field, value: unknown) =>
  value === null ? "none" : formatValue(field, value as Scalar);

/** Formats one product's value for a key, to be shown beside the key's description. */
export function describeValue(key: RankKey, value: unknown): string {
  if ("by" in key) return capitalize(valueOf(key.by, value));
  if ("like" in key) return value ? "In it" : "Not in it";
  if (!("blend" in key)) return value ? "Yes" : "No";
  return key.blend.map(({ by }, nth) => valueOf(by, (value as unknown[])[nth])).join(" and ");
}

/** Lists a product's values for the keys, omitting the conditions that it does not meet. */
export function summarize(keys: RankKey[], values: unknown[], category: NameOf) {
  const measure = (field: Field, value: unknown) => `${nameField(field)}: ${valueOf(field, value)}`;
  const facts = keys.flatMap((key, nth) => {
    const [value, condition] = [values[nth], conditionOf(key)];
    if ("by" in key) return measure(key.by, value);
    if ("blend" in key) return key.blend.map(({ by }, n) => measure(by, (value as unknown[])[n]));
    if ("like" in key) return value ? [] : `not in ${category(key.like)}`;
    return condition && value ? describeCondition(condition, category) : [];
  });
  return facts.map(capitalize);
}
