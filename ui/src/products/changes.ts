import type { Schemas } from "../api/types";
import { formatDate } from "../lib/time";

const LABELS: Record<string, string> = {
  compare_at_price: "compare-at price",
  image_url: "image",
  url: "page",
  in_stock: "in stock",
  launched_at: "launched",
  external_id: "shop's ID",
};

function show(field: string, value: unknown): string {
  if (value === null || value === undefined) return "none";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.join(", ") || "none";
  if (typeof value !== "string") return JSON.stringify(value);
  return field === "launched_at" ? formatDate(value) : value;
}

/** Returns text such as "price: 20 → 18; in stock: no → yes". */
export const describeChanges = (changes: Schemas["FieldChange"][]) =>
  changes
    .map(({ field, from, to }) => {
      const [label, before, after] = [LABELS[field] ?? field, show(field, from), show(field, to)];
      return before === after ? `${label} changed` : `${label}: ${before} → ${after}`;
    })
    .join("; ");
