import { api, call } from "../api/client";
import type { Op, Receipt } from "../api/types";
import { insist } from "../api/writes";
import type { Ledger, Reverse } from "./ledger";

/** Null means every member. */
function subjects(op: Op): string[] | null {
  if ("products" in op) return op.products;
  if ("product" in op) return [op.product];
  return op.op === "swap" ? [op.a, op.b] : null;
}

/** Writes to a category's live order. */
export function liveLedger(id: string): Ledger {
  // A quick second move comes before the screen has the version of the first. The server would
  // take that for a conflict, so a change also builds on our own last write to its products.
  const written = new Map<string, number>();
  let latest = 0;
  let unlisted = 0;

  const ownVersion = (op: Op) =>
    subjects(op)?.reduce((max, product) => Math.max(max, written.get(product) ?? 0), unlisted) ??
    latest;

  function record({ id: change, version, changed, items }: Receipt): Reverse | null {
    if (!change) return null;
    latest = version ?? latest;
    for (const { product } of items) written.set(product, latest);
    if (changed > items.length) unlisted = latest;

    return async () => {
      const path = { id: change };
      const undo = insist((header) =>
        call(api.POST("/v1/changes/{id}/undo", { params: { path, header }, body: {} })),
      );
      return record(await undo);
    };
  }

  return async ({ ops, seen, reason }) => {
    const body = { ops, reason, base_version: Math.max(seen, ...ops.map(ownVersion)) };
    const change = insist((header) =>
      call(api.POST("/v1/categories/{id}/changes", { params: { path: { id }, header }, body })),
    );
    return record(await change);
  };
}
