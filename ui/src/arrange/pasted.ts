/** Parses a pasted list or table of SKUs, suggests which cells to read, and classifies each. */

import Papa from "papaparse";
import { api, call } from "../api/client";
import type { Schemas } from "../api/types";

type FoundProduct = Schemas["FoundProduct"];

export interface Cell {
  text: string;
  /** This has exactly one product, unless the SKU is unknown or shared. */
  products: FoundProduct[];
}

export interface PastedTable {
  heading?: string[];
  rows: Cell[][];
  /** Tabs come from a spreadsheet, whose columns mean different things. */
  hasTabs: boolean;
}

/** The column that has the SKUs, or `all` for a list in which every cell is one. */
export type Column = number | "all";

export type LineStatus = "good" | "unknown" | "shared" | "repeated" | "outside" | "inside";

const BATCH = 10_000;
const MAX_KEY_LENGTH = 200;
const HEADING = /^\D*\b(skus?|ids?|handles?|products?|items?|articles?|codes?|references?)\b\D*$/i;
/** The headings that name the column to read, the surest first. */
const KEY_HEADINGS = [/\bskus?\b/i, /\bhandles?\b/i, /\bids?\b/i];

const clean = (text: string) =>
  text
    .trim()
    .replace(/^"(.*)"$/, "$1")
    .trim();
const words = (heading: string) => heading.replaceAll("_", " ");
const isNumber = ({ text }: Cell) => /^\d+$/.test(text);
const isFound = ({ products }: Cell) => products.length > 0;

function parse(text: string, delimiter: string) {
  const config = { delimiter, newline: "\n", skipEmptyLines: "greedy" } as const;
  const { data, errors } = Papa.parse<string[]>(text, config);
  // A quote that is never closed would swallow the rows after it, so then quotes are only text.
  return errors.length > 0 ? Papa.parse<string[]>(text, { ...config, fastMode: true }).data : data;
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

export async function readPasted(pasted: string, category: string): Promise<PastedTable> {
  const text = pasted.replace(/[\0\u200b\ufeff]/g, "").replace(/\r\n?/g, "\n");
  const delimiter = ["\t", ";"].find((candidate) => text.includes(candidate)) ?? ",";
  const lines = parse(text, delimiter).map((cells) => ({
    whole: clean(cells.join(delimiter)),
    cells: cells.map(clean),
  }));
  const found = await lookUp(
    lines.flatMap(({ whole, cells }) => [whole, ...cells]),
    category,
  );
  // An ID may contain a comma, so the whole line is tried before it is split.
  const rows = lines.map(({ whole, cells }) =>
    (found.has(whole) && delimiter !== "\t" ? [whole] : cells).map((text) => ({
      text,
      products: found.get(text) ?? [],
    })),
  );
  const [first = [], ...rest] = rows;
  const hasHeading =
    rest.length > 0 && !first.some(isFound) && first.some(({ text }) => HEADING.test(words(text)));
  const hasTabs = delimiter === "\t";
  return hasHeading
    ? { heading: first.map(({ text }) => text), rows: rest, hasTabs }
    : { rows, hasTabs };
}

export const columnsOf = ({ heading = [], rows }: PastedTable) => {
  const length = rows.reduce((most, row) => Math.max(most, row.length), heading.length);
  return Array.from({ length }, (_, nth) => rows.flatMap((row) => row[nth] ?? []));
};

/** A number proves little, since a rank or a quantity is some product's ID in many shops. */
function isList({ rows, hasTabs }: PastedTable) {
  const filled = rows.map((row) => row.filter(({ text }) => text));
  const named = (row: Cell[]) =>
    new Set(row.flatMap((cell) => (isNumber(cell) ? [] : (cell.products[0]?.id ?? []))));
  if (filled.some((row) => named(row).size > 1)) return true;
  if (hasTabs) return false;
  const [cells, width] = [filled.flat(), filled[0]?.length ?? 0];
  if (!cells.every(isNumber)) return rows.length === 1 && !cells.some(isNumber);
  return rows.length === 1 ? width > 2 : filled.some(({ length }) => length !== width);
}

/** A heading wins. Without one, it is the column that most looks like products. */
export function suggestColumn(table: PastedTable): Column {
  const { heading } = table;
  const columns = columnsOf(table);
  for (const pattern of heading ? KEY_HEADINGS : []) {
    const nth = heading!.findIndex(
      (text, nth) => pattern.test(words(text)) && columns[nth]!.some((cell) => cell.text),
    );
    if (nth >= 0) return nth;
  }
  if (!heading && columns.length > 1 && isList(table)) return "all";

  const countsUp = (cells: Cell[]) =>
    cells.length > 1 && cells.every(({ text }, nth) => text === String(nth + 1));
  const candidates = [...columns.entries()].filter(([, cells]) => !countsUp(cells));
  const named = (cells: Cell[]) => cells.filter((cell) => isFound(cell) && !isNumber(cell)).length;
  const [best] = candidates.toSorted(([, a], [, b]) => named(b) - named(a));
  if (best && named(best[1]) > 0) return best[0];
  return candidates.find(([, cells]) => cells.some(isFound))?.[0] ?? candidates[0]?.[0] ?? 0;
}

export interface Line extends Cell {
  /** The other cells of its row, which are not read. */
  rest: Cell[];
  status: LineStatus;
}

/** `wanted` tells whether the list is for members, for others, or for either. */
export function toLines(
  { rows }: PastedTable,
  column: Column,
  wanted: "members" | "others" | "any",
): Line[] {
  const seen = new Set<string>();
  function statusOf([product, other]: FoundProduct[]): LineStatus {
    if (!product) return "unknown";
    if (other) return "shared";
    if (seen.has(product.id)) return "repeated";
    seen.add(product.id);
    if (wanted === "any" || product.member === (wanted === "members")) return "good";
    return product.member ? "inside" : "outside";
  }
  const toLine = (cell: Cell = { text: "", products: [] }, rest: Cell[] = []) => ({
    ...cell,
    rest: rest.filter(({ text }) => text),
    status: statusOf(cell.products),
  });
  return column === "all"
    ? rows.flat().flatMap((cell) => (cell.text ? toLine(cell) : []))
    : rows.map((row) => toLine(row[column], row.toSpliced(column, 1)));
}
