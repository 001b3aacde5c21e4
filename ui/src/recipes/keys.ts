/** A recipe's keys, which the back office calls its rules. */

import { BLANK, isBlank, type Condition, type Field } from "../conditions/condition";
import { OTHER_CATEGORY } from "../categories/queries";
import { kindOf } from "../conditions/fields";
import { SALES } from "../leaders/queries";

export type SortDirection = "asc" | "desc";
export type Ordering = { by: Field; order?: SortDirection | null };
export type BlendTerm = Ordering & { weight?: number | null };

export type RankKey =
  { first: Condition } | { last: Condition } | Ordering | { blend: BlendTerm[] } | { like: string };

export const MAX_KEYS = 10;

const sales = (days: number) => ({ metric: SALES, days });

export const NEW_KEYS = {
  first: { first: BLANK },
  last: { last: BLANK },
  by: { by: sales(30) },
  blend: { blend: [{ by: sales(30), weight: 2 }, { by: "launched_at" }] },
  like: { like: "" },
} satisfies Record<string, RankKey>;

export type KeyKind = keyof typeof NEW_KEYS;

export const kindOfKey = (key: RankKey) =>
  Object.keys(NEW_KEYS).find((kind) => kind in key) as KeyKind;

export const conditionOf = (key: RankKey) =>
  "first" in key ? key.first : "last" in key ? key.last : undefined;

/** The metrics that these keys sort by. */
export function metricsIn(keys: RankKey[]) {
  const orderings = keys.flatMap((key) => ("blend" in key ? key.blend : "by" in key ? [key] : []));
  return [...new Set(orderings.flatMap(({ by }) => (typeof by === "string" ? [] : by.metric)))];
}

export function isComplete(key: RankKey) {
  const condition = conditionOf(key);
  return condition ? !isBlank(condition) : !("like" in key) || key.like !== "";
}

/** The default matches the server's: descending for times and metrics, else ascending. */
export const orderOf = ({ by, order }: Ordering): SortDirection =>
  order ?? (typeof by !== "string" || kindOf(by) === "time" ? "desc" : "asc");

export interface Template {
  name: string;
  every: "hour" | "day";
  rank: RankKey[];
}

const fewSizesLast: RankKey = { last: { field: "variants_in_stock", at_most: 0.4 } };

export const PRESETS: Record<string, Template> = {
  fresh: {
    name: "New, then bestsellers",
    every: "day",
    rank: [fewSizesLast, { first: { field: "launched_at", within_days: 14 } }, { by: sales(30) }],
  },
  trending: {
    name: "Selling right now",
    every: "hour",
    rank: [
      { last: { field: "in_stock", is: false } },
      {
        blend: [
          { by: sales(7), weight: 3 },
          { by: sales(30), weight: 1 },
        ],
      },
    ],
  },
  clearance: {
    name: "Clear the stock",
    every: "day",
    rank: [fewSizesLast, { by: "discount", order: "desc" }, { by: "launched_at", order: "asc" }],
  },
};

/** Whether the keys name a category that the reader may not see. */
export const namesOtherCategory = (keys: RankKey[]) =>
  JSON.stringify(keys).includes(`:"${OTHER_CATEGORY}"`);
