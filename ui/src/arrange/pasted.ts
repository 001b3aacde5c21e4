/** Parses a pasted list of SKUs, and classifies each line. */

import { api, call } from "../api/client";
import type { Schemas } from "../api/types";

type FoundProduct = Schemas["FoundProduct"];

export interface PastedLine {
  text: string;
  /** This has exactly one product, unless the SKU is unknown or shared. */
  products: FoundProduct[];
}

export type LineStatus =
  "good" | "heading" | "unknown" | "shared" | "repeated" | "outside" | "inside";

const BATCH = 10_000;
const MAX_KEY_LENGTH = 200;
const HEADING = /\b(skus?|ids?|handle|products?|items?|articles?|codes?|references?)\b/i;
const KEY_HEADING = /\b(sku|id|handle)\b/i;

const clean = (text: string) =>
  text
    .replace(/[\0\u200b\ufeff]/g, "")
    .trim()
    .replace(/^"(.*)"$/, (_, quoted: string) => quoted.replaceAll('""', '"').trim());

function cellsOf(line: string) {
  const separator = ["\t", ";"].find((candidate) => line.includes(candidate)) ?? ",";
  return line.split(new RegExp(`${separator}(?=(?:[^"]*"[^"]*")*[^"]*$)`)).map(clean);
}

async function lookUp(texts: string[], category: string) {
  const all = [...new Set(texts)].filter((text) => text && text.length <= MAX_KEY_LENGTH);
  const found = new Map<string, FoundProduct[]>();
  for (let start = 0; start < all.length; start += BATCH) {
    const body = { keys: all.slice(start, start + BATCH), category };
    const { items } = await call(api.POST("/v1/lookups", { body }));
    for (const { key, products } of items) if (products.length > 0) found.set(key, products);
  }
  return found;
}

export async function readPasted(pasted: string, category: string): Promise<PastedLine[]> {
  const rows = pasted
    .split(/[\r\n]+/)
    .map((line) => ({ whole: clean(line), cells: cellsOf(line) }))
    .filter(({ cells }) => cells.some(Boolean));
  const found = await lookUp(
    rows.flatMap(({ whole, cells }) => [whole, ...cells]),
    category,
  );
  const line = (text: string) => ({ text, products: found.get(text) ?? [] });

  // An ID may contain a comma, so the whole line is tried before it is split.
  const [first, second] = rows;
  if (first && !second && !found.has(first.whole)) return first.cells.filter(Boolean).map(line);

  // Use the column with the most matches, as a column of positions may match a few by chance.
  const scores: number[] = first?.cells.map((cell) => (KEY_HEADING.test(cell) ? 0.5 : 0)) ?? [];
  for (const { cells } of rows) {
    cells.forEach((cell, nth) => (scores[nth] = (scores[nth] ?? 0) + Number(found.has(cell))));
  }
  const column = scores.indexOf(Math.max(...scores));
  return rows.map(({ whole, cells }) => line(found.has(whole) ? whole : cells[column] || whole));
}

/** `wanted` tells whether the list is for members, for others, or for either. */
export function classifyLines(lines: PastedLine[], wanted: "members" | "others" | "any") {
  const seen = new Set<string>();
  function statusOf({ text, products: [product, other] }: PastedLine, nth: number): LineStatus {
    if (!product)
      return nth === 0 && lines[1] && HEADING.test(text) && !/\d/.test(text)
        ? "heading"
        : "unknown";
    if (other) return "shared";
    if (seen.has(product.id)) return "repeated";
    seen.add(product.id);
    if (wanted === "any" || product.member === (wanted === "members")) return "good";
    return product.member ? "inside" : "outside";
  }
  return lines.map((line, nth) => ({ ...line, status: statusOf(line, nth) }));
}
