/** The labels and value types of product fields. */

import { capitalize, pluralize, formatNumber } from "../lib/text";
import { formatDate, formatDateRange } from "../lib/time";
import type { Field, Scalar } from "./condition";

/** `anything` is text that may mean a number, as attributes and sizes are. */
export type FieldKind = "text" | "anything" | "number" | "share" | "flag" | "time";

export const BUILT_IN_FIELDS: Record<string, { label: string; kind: FieldKind }> = {
  tags: { label: "Tag", kind: "text" },
  brand: { label: "Brand", kind: "text" },
  name: { label: "Name", kind: "text" },
  price: { label: "Price", kind: "number" },
  discount: { label: "Discount", kind: "share" },
  in_stock: { label: "Stock", kind: "flag" },
  variants_in_stock: { label: "Sizes in stock", kind: "share" },
  launched_at: { label: "Launch date", kind: "time" },
};

const builtInField = (field: string) =>
  Object.hasOwn(BUILT_IN_FIELDS, field) ? BUILT_IN_FIELDS[field] : undefined;

export const kindOf = (field: Field): FieldKind =>
  typeof field === "string" ? (builtInField(field)?.kind ?? "anything") : "number";

export const describeDays = (days: number) =>
  days === 1 ? "today" : `in the last ${pluralize(days, "day")}`;

/** Returns a field's name for use in the middle of a sentence. */
export function nameField(field: Field): string {
  if (typeof field !== "string") return `${field.metric} ${describeDays(field.days)}`;
  const name = field.slice(field.indexOf(".") + 1).replaceAll("_", " ");
  if (field.startsWith("options.")) return `${name.toLowerCase()} on offer`;
  return builtInField(field)?.label.toLowerCase() ?? name;
}

export const labelField = (field: Field) => capitalize(nameField(field));

/** Multiplies and rounds off floating-point error, so that 0.07 and 7 convert exactly. */
export const scale = (value: Scalar, by: number) => Number((Number(value) * by).toPrecision(12));

export function formatValue(field: Field, value: Scalar): string {
  switch (kindOf(field)) {
    case "share":
      return `${formatNumber(scale(value, 100))}%`;
    case "number":
      return formatNumber(Number(value));
    case "flag":
      return value ? "in stock" : "sold out";
    case "time":
      // A date alone is a day in the shop's zone already.
      if (/^\d{4}-\d\d-\d\d$/.test(String(value)))
        return formatDateRange(String(value), String(value));
      return Date.parse(String(value)) ? formatDate(String(value)) : String(value);
    default:
      return typeof value === "string" ? `“${value}”` : String(value);
  }
}
