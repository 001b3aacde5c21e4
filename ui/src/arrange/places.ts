/** Works out where a move goes, beside a neighbour or as a position. */

import type { Op, Place } from "../api/types";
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

/** A product's position once the block has been lifted out. */
export const positionWithout = (block: Item[], { position }: Item) =>
  position - block.filter((item) => item.position < position).length;

/** The position that a moved block's first product asks for, or NaN if only the server can tell. */
export function targetPosition(to: Place, block: Item[], byId: Map<string, Item>) {
  if (to === "top") return 1;
  if (to === "bottom") return Infinity;
  if ("position" in to) return Math.max(1, to.position);
  if ("by" in to) return Math.max(1, Math.min(...block.map((item) => item.position)) + to.by);
  const anchor = byId.get("before" in to ? to.before : to.after);
  return anchor ? positionWithout(block, anchor) + ("after" in to ? 1 : 0) : NaN;
}

/**
 * Turns a move relative to neighbours into one to a position. A campaign needs that, because by its
 * start the neighbour may be elsewhere, or gone. Of two `known` with one ID, the later counts.
 */
export function withPosition(op: Op, known: Item[]): Op {
  if (op.op !== "move" || !op.products || typeof op.to === "string" || "position" in op.to)
    return op;
  const byId = new Map(known.map((item) => [item.id, item]));
  const block = op.products.flatMap((id) => byId.get(id) ?? []);
  const position = targetPosition(op.to, block, byId);
  return Number.isFinite(position) ? { ...op, to: { position } } : op;
}
