import { api, call } from "../api/client";
import type { Op, Receipt } from "../api/types";
import { retry, undoChange } from "../api/writes";
import { subjectsOf } from "./describe";
import type { ChangeWriter, WriteResult } from "./changeWriter";

export function createLiveWriter(id: string): ChangeWriter {
  // A quick second move can be sent before the screen has the version of the first. To avoid a
  // false conflict, its base version also covers our own last write to the same products.
  const versionByProduct = new Map<string, number>();
  let latestVersion = 0;
  let truncatedVersion = 0;

  const ownVersion = (op: Op) =>
    subjectsOf(op)?.reduce(
      (max, product) => Math.max(max, versionByProduct.get(product) ?? 0),
      truncatedVersion,
    ) ?? latestVersion;

  function record({ id: change, version, changed, items }: Receipt): WriteResult | null {
    if (!change) return null;
    latestVersion = version ?? latestVersion;
    for (const { product } of items) versionByProduct.set(product, latestVersion);
    if (changed > items.length) truncatedVersion = latestVersion;

    return {
      lines: items,
      isComplete: changed === items.length,
      revert: async () => record(await undoChange(change))?.revert ?? null,
    };
  }

  return async ({ ops, baseVersion, reason }) => {
    const body = { ops, reason, base_version: Math.max(baseVersion, ...ops.map(ownVersion)) };
    const change = retry((header) =>
      call(api.POST("/v1/categories/{id}/changes", { params: { path: { id }, header }, body })),
    );
    return record(await change);
  };
}
