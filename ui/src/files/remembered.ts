/** Keeps the columns that someone named in this browser, for the next file with the same headers. */

import type { FileSource, ImportOptions } from "./upload";

const keyOf = ({ headers }: FileSource) => `columns ${JSON.stringify(headers.toSorted())}`;

export function recall(source: FileSource) {
  const saved = localStorage.getItem(keyOf(source));
  return saved ? (JSON.parse(saved) as ImportOptions) : undefined;
}

export function remember(source: FileSource, options: ImportOptions) {
  const { columns, variants, category_separator } = options;
  if (!columns && !category_separator) return;
  localStorage.setItem(keyOf(source), JSON.stringify({ columns, variants, category_separator }));
}

export const forget = (source: FileSource) => localStorage.removeItem(keyOf(source));
