import type { Op } from "../api/types";
import { addSteps, removeSteps, type Run } from "../campaigns/save";
import { readStretch } from "../shelf/source";
import type { Ledger, Reverse } from "./ledger";

/** Writes changes as further steps of a plan. */
export function planLedger(plan: string): Ledger {
  const removing =
    (run: Run): Reverse =>
    async () => {
      await removeSteps(plan, run);
      return async () => removing(await addSteps(plan, run.ops, run.index));
    };

  /** A plan has no receipt, so its preview tells where a product that was sent far has landed. */
  async function landed(category: string, [op]: Op[]) {
    if (op?.op !== "move" || !op.products || typeof op.to === "string" || !("position" in op.to))
      return [];
    const found = await readStretch({ category, plan, q: op.products[0] }, 0, 10).catch(() => null);
    return found?.rows.map(({ item }) => ({ product: item.id, to: item.position })) ?? [];
  }

  return async ({ category, ops }) => {
    const reverse = removing(await addSteps(plan, ops));
    return { reverse, lines: await landed(category, ops), isWhole: false };
  };
}
