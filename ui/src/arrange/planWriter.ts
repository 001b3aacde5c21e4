import type { Op } from "../api/types";
import { addSteps, removeSteps, type StepRange } from "../campaigns/save";
import { readSlice } from "../shelf/source";
import type { ChangeWriter, Revert } from "./changeWriter";

/** Saves changes by appending steps to a campaign, whose ID is asked for at each change. */
export function createPlanWriter(findPlan: () => Promise<string>): ChangeWriter {
  const revertFor =
    (plan: string, range: StepRange): Revert =>
    async () => {
      await removeSteps(plan, range);
      return async () => revertFor(plan, await addSteps(plan, range.ops, range.index));
    };

  /** Saving a step returns no positions, so they are read from the campaign's preview. */
  async function readNewPositions(plan: string, category: string, [op]: Op[]) {
    if (op?.op !== "move" || !op.products || typeof op.to === "string" || !("position" in op.to))
      return [];
    const found = await readSlice({ category, plan, q: op.products[0] }, 0, 10).catch(() => null);
    return found?.rows.map(({ item }) => ({ product: item.id, to: item.position })) ?? [];
  }

  return async ({ category, ops }) => {
    const plan = await findPlan();
    const revert = revertFor(plan, await addSteps(plan, ops));
    return { revert, lines: await readNewPositions(plan, category, ops), isComplete: false };
  };
}
