/** Expresses a move relative to a neighbour, which stays valid if other products move. */

import type { Place } from "../api/types";
import type { Item, ShelfRow } from "../shelf/source";

function others(rows: ShelfRow[], block: Item[]) {
  const ids = new Set(block.map((item) => item.id));
  return rows.filter((row) => !ids.has(row.item.id));
}

/** Returns the destination of a drop beside a row, or undefined if that row is being dragged. */
export function dropPlace(
  rows: ShelfRow[],
  block: Item[],
  spot: { index: number; after: boolean },
) {
  const target = others(rows, block).find((row) => row.index === spot.index)?.item.id;
  if (target === undefined) return undefined;
  return spot.after ? { after: target } : { before: target };
}

/** Returns the destination of a move by `by` rows, where negative is toward the top. */
export function nudgePlace(rows: ShelfRow[], block: Item[], by: number): Place | undefined {
  const first = rows.find((row) => row.item.id === block[0]?.id);
  if (!first) return { by };
  const rest = others(rows, block);
  if (by < 0) {
    const [passed] = rest.filter((row) => row.index < first.index).slice(by);
    return passed && { before: passed.item.id };
  }
  const passed = rest.filter((row) => row.index > first.index).slice(0, by);
  const last = passed.at(-1);
  return last && { after: last.item.id };
}
