/** What operations will do to the rows on screen, worked out before the server answers. */

import type { Op, Place } from "../api/types";
import type { Item, Stretch } from "../shelf/source";

/** `known` are products that the operation names, which may lie outside the stretch. */
export function foresee(stretch: Stretch, op: Op, known: Item[], isFiltered: boolean): Stretch {
  const items = stretch.rows.map((row) => row.item);
  const byId = new Map([...known, ...items].map((item) => [item.id, item]));
  const alter = (ids: string[], change: Partial<Item>) => ({
    ...stretch,
    rows: stretch.rows.map((row) =>
      ids.includes(row.item.id) ? { ...row, item: { ...row.item, ...change } } : row,
    ),
  });
  const reorder = (positionOf: (item: Item) => number) => {
    const first = stretch.rows[0]?.index ?? 0;
    const rows = (isFiltered ? items : [...byId.values()])
      .map((item) => ({ ...item, position: positionOf(item) }))
      .sort((a, b) => a.position - b.position)
      .map((item, nth) => ({ item, index: isFiltered ? first + nth : item.position - 1 }));
    return { ...stretch, rows };
  };

  switch (op.op) {
    case "move": {
      if (!op.products) return stretch;
      const block = op.products.flatMap((id) => byId.get(id) ?? []);
      const withoutBlock = ({ position }: Item) =>
        position - block.filter((item) => item.position < position).length;
      // A filter hides how long the order is.
      const last = isFiltered ? Infinity : stretch.total - block.length + 1;
      const start = Math.min(landing(op.to, byId, withoutBlock), last);
      if (block.length < op.products.length || !Number.isFinite(start)) return stretch;
      return reorder((item) => {
        if (block.includes(item)) return start + block.indexOf(item);
        const position = withoutBlock(item);
        return position < start ? position : position + block.length;
      });
    }
    case "swap": {
      const [a, b] = [byId.get(op.a), byId.get(op.b)];
      if (!a || !b) return stretch;
      return reorder((item) => (item === a ? b : item === b ? a : item).position);
    }
    case "pin":
      return alter([op.product], { pin: { position: op.position, until: op.until } });
    case "unpin":
      return alter([op.product], { pin: null });
    case "hide":
    case "show":
      return alter(op.products ?? [], { hidden: op.op === "hide" });
    case "hold":
    case "release":
      return alter(op.products, { held: op.op === "hold" });
    default:
      return stretch;
  }
}

/** The position of a moved block's first product, or NaN if only the server can tell. */
function landing(to: Place, byId: Map<string, Item>, positionOf: (item: Item) => number) {
  if (to === "top") return 1;
  if (to === "bottom") return Infinity;
  if ("position" in to) return Math.max(1, to.position);
  if ("by" in to) return NaN;
  const anchor = byId.get("before" in to ? to.before : to.after);
  return anchor ? positionOf(anchor) + ("after" in to ? 1 : 0) : NaN;
}
