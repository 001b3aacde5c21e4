import { api, call } from "../api/client";
import type { Receipt } from "../api/types";
import { retry, undoChange } from "../api/writes";
import type { ChangeWriter, Revert, WriteResult } from "./changeWriter";

const MAX_SEEN_VERSIONS = 1000;

/** Takes back a recorded change. `onReceipt` is told of that, and of each later redo and undo. */
export const revertOf =
  (change: string, onReceipt?: (receipt: Receipt) => void): Revert =>
  async () => {
    const receipt = await undoChange(change);
    onReceipt?.(receipt);
    return receipt.id ? revertOf(receipt.id, onReceipt) : null;
  };

export function createLiveWriter(id: string): ChangeWriter {
  // A second move can be sent before the screen has the version of the first. Our own versions are
  // no conflict, but a colleague's between them still is.
  let ownVersions: number[] = [];
  function remember({ id: change, version }: Receipt) {
    if (change && version) ownVersions = [...ownVersions, version].slice(-MAX_SEEN_VERSIONS);
  }

  return async ({ ops, baseVersion, reason }): Promise<WriteResult | null> => {
    const seen_versions = ownVersions.filter((version) => version > baseVersion);
    const body = { ops, reason, base_version: baseVersion, seen_versions };
    const receipt = await retry((header) =>
      call(api.POST("/v1/categories/{id}/changes", { params: { path: { id }, header }, body })),
    );
    remember(receipt);
    const { id: change, changed, items } = receipt;
    if (!change) return null;
    return {
      lines: items,
      isComplete: changed === items.length,
      revert: revertOf(change, remember),
    };
  };
}
