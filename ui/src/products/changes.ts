import type { Schemas } from "../api/types";
import { pluralize } from "../lib/text";
import { formatDate } from "../lib/time";
import { useMarkets } from "../markets/queries";

type FieldChange = Schemas["FieldChange"];

const LABELS: Record<string, string> = {
  compare_at_price: "compare-at price",
  image_url: "image",
  url: "page",
  in_stock: "in stock",
  launched_at: "launched",
  external_id: "shop's ID",
};

/** Matches a name after `markets.ID.`, `variants.SKU.` or both. IDs and SKUs may contain dots. */
const FIELD = /^(?:markets\.(.+?)\.)?(?:variants\.(.+)\.)?(\w+)$/s;

/** A change to more of a product's variants, in the shop or in one market, is given as a count. */
const MAX_NAMED_VARIANTS = 2;

function show(field: string, value: unknown, blank: string): string {
  if (value === null || value === undefined) return blank;
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.join(", ") || "none";
  if (typeof value !== "string") return JSON.stringify(value);
  return field === "launched_at" ? formatDate(value) : value;
}

function describeField({ field, from, to }: FieldChange, prefix = "", blank = "none") {
  const label = prefix + (LABELS[field] ?? field);
  const [before, after] = [show(field, from, blank), show(field, to, blank)];
  return before === after ? `${label} changed` : `${label}: ${before} → ${after}`;
}

function describeChanges(changes: FieldChange[], marketName: (id: string) => string) {
  const parsed = changes.map((change) => {
    const [, market, sku, field = change.field] = FIELD.exec(change.field) ?? [];
    return { ...change, market, sku, field };
  });
  const parts = parsed.flatMap(({ market, sku, ...change }) => {
    const place = market ? `${marketName(market)}, ` : "";
    const blank = market && change.field !== "currency" ? "the shop's own" : "none";
    const { size } = new Set(parsed.flatMap((it) => (it.market === market && it.sku) || []));
    if (change.field === "variants" && change.from === change.to && size > 0) return [];
    if (!sku) return describeField(change, place, blank);
    return size > MAX_NAMED_VARIANTS
      ? `${place}${pluralize(size, "variant")} changed`
      : describeField(change, `${place}${sku}, `, blank);
  });
  return [...new Set(parts)].join("; ");
}

/** Returns a function that gives text such as "price: 20 → 18; Sweden, in stock: no → yes". */
export function useDescribeChanges() {
  const markets = useMarkets().data;
  const marketName = (id: string) => markets?.find((it) => it.id === id)?.name ?? `market ${id}`;
  return (changes: FieldChange[]) => describeChanges(changes, marketName);
}
