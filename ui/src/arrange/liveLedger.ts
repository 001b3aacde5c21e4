import { api, call } from "../api/client";
import type { Op, Receipt } from "../api/types";
import { retry, undoChange } from "../api/writes";
import { subjectsOf } from "./describe";
import type { Ledger, Written } from "./ledger";

/** Writes to a category's live order. */
export function liveLedger(id: string): Ledger {
  // A quick second move comes before the screen has the version of the first. The server would
  // take that for a conflict, so a change also builds on our own last write to its products.
  const written = new Map<string, number>();
  let latest = 0;
  let unlisted = 0;

  const ownVersion = (op: Op) =>
    subjectsOf(op)?.reduce((max, product) => Math.max(max, written.get(product) ?? 0), unlisted) ??
    latest;

  function record({ id: change, version, changed, items }: Receipt): Written | null {
    if (!change) return null;
    latest = version ?? latest;
    for (const { product } of items) written.set(product, latest);
    if (changed > items.length) unlisted = latest;

    return {
      lines: items,
      isWhole: changed === items.length,
      reverse: async () => record(await undoChange(change))?.reverse ?? null,
    };
  }

  return async ({ ops, seen, reason }) => {
    const body = { ops, reason, base_version: Math.max(seen, ...ops.map(ownVersion)) };
    const change = retry((header) =>
      call(api.POST("/v1/categories/{id}/changes", { params: { path: { id }, header }, body })),
    );
    return record(await change);
  };
}
