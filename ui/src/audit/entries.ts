/** Merges the records that History shows into one list. */

import type { CatalogWrite, HistoryPart } from "../api/types";
import type { Edit } from "./useEdits";

/** All that one change did: its write to products, and its part in each category. */
export interface ChangeEntry {
  change: string;
  at: string;
  write?: CatalogWrite;
  parts: HistoryPart[];
}

export type Entry = ChangeEntry | Edit;

export const firstRow = ({ items }: HistoryPart) => items[0]!;

export function toEntries(parts: HistoryPart[], writes: CatalogWrite[], edits: Edit[]): Entry[] {
  const changes = new Map<string, ChangeEntry>();
  function entryOf({ change, at }: { change: string; at: string }) {
    if (!changes.has(change)) changes.set(change, { change, at, parts: [] });
    return changes.get(change)!;
  }
  for (const part of parts) entryOf(firstRow(part)).parts.push(part);
  for (const write of writes) entryOf(write).write = write;
  return [...changes.values(), ...edits].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
}
