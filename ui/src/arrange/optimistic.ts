/** Predicts the effect of operations on the loaded rows, before the server responds. */

import type { Op } from "../api/types";
import type { Item, Slice } from "../shelf/source";
import { positionWithout, targetPosition } from "./places";

/** `known` lists the products that the operation names, which may be outside the slice. */
export function applyOptimistic(slice: Slice, op: Op, known: Item[], isFiltered: boolean): Slice {
  const items = slice.rows.map((row) => row.item);
  const byId = new Map([...known, ...items].map((item) => [item.id, item]));
  const patch = (ids: string[], change: Partial<Item>) => ({
    ...slice,
    rows: slice.rows.map((row) =>
      ids.includes(row.item.id) ? { ...row, item: { ...row.item, ...change } } : row,
    ),
  });
  const reorder = (positionOf: (item: Item) => number) => {
    const first = slice.rows[0]?.index ?? 0;
    const rows = (isFiltered ? items : [...byId.values()])
      .map((item) => ({ ...item, position: positionOf(item) }))
      .sort((a, b) => a.position - b.position)
      .map((item, nth) => ({ item, index: isFiltered ? first + nth : item.position - 1 }));
    return { ...slice, rows };
  };

  switch (op.op) {
    case "move": {
      if (!op.products) return slice;
      const block = op.products.flatMap((id) => byId.get(id) ?? []);
      // With a filter on, the length of the whole order is unknown.
      const last = isFiltered ? Infinity : slice.total - block.length + 1;
      const start = Math.min(targetPosition(op.to, block, byId), last);
      if (block.length < op.products.length || !Number.isFinite(start)) return slice;
      return reorder((item) => {
        if (block.includes(item)) return start + block.indexOf(item);
        const position = positionWithout(block, item);
        return position < start ? position : position + block.length;
      });
    }
    case "swap": {
      const [a, b] = [byId.get(op.a), byId.get(op.b)];
      if (!a || !b) return slice;
      return reorder((item) => (item === a ? b : item === b ? a : item).position);
    }
    case "pin":
      return patch([op.product], { pin: { position: op.position, until: op.until } });
    case "unpin":
      return patch([op.product], { pin: null });
    case "hide":
      return patch(op.products ?? [], { hidden: true, hidden_until: op.until });
    case "show":
      return patch(op.products ?? [], { hidden: false, hidden_until: null });
    case "hold":
      return patch(op.products, { held: true, held_until: op.until });
    case "release":
      return patch(op.products, { held: false, held_until: null, held_last: false });
    default:
      return slice;
  }
}
