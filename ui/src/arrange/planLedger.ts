import { api, byId, call } from "../api/client";
import type { Op } from "../api/types";
import { insist } from "../api/writes";
import type { Ledger, Reverse } from "./ledger";

/** Writes changes as further steps of a plan. */
export function planLedger(id: string): Ledger {
  const read = () => insist(() => call(api.GET("/v1/plans/{id}", byId(id))));

  async function replace(before: Op[], ops: Op[]): Promise<Reverse> {
    const saved = await insist((header) =>
      call(api.PUT("/v1/plans/{id}", { params: { path: { id }, header }, body: { ops } })),
    );
    return async () => {
      const current = await read();
      if (JSON.stringify(current.ops) !== JSON.stringify(saved.ops)) {
        throw new Error(`${current.author} has since changed this campaign's steps`);
      }
      return replace(saved.ops, before);
    };
  }

  return async ({ ops }) => {
    const plan = await read();
    return { reverse: await replace(plan.ops, [...plan.ops, ...ops]), lines: [], isWhole: false };
  };
}
