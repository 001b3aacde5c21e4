import { queryClient } from "../api/queryClient";
import { api, byId, call, hasStatus } from "../api/client";
import type { Op, Plan, Schemas } from "../api/types";
import { retry, stopIfCancelled } from "../api/writes";
import { readPlan } from "./queries";

/** Saves an edit. On a revision conflict, it reapplies the edit to the latest campaign. */
export async function savePlan(
  id: string,
  edit: (plan: Plan) => Schemas["PlanEdit"],
  { isCancellable = true } = {},
) {
  let plan = await retry(() => readPlan(id));
  for (;;) {
    if (isCancellable) stopIfCancelled();
    const body = { ...edit(plan), base_revision: plan.revision };
    try {
      const saved = await retry((header) =>
        call(api.PUT("/v1/plans/{id}", { params: { path: { id }, header }, body })),
      );
      return queryClient.setQueryData<Plan>(["plan", id], saved)!;
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      plan = await retry(() => readPlan(id));
      if (plan.revision === body.base_revision) throw error;
    }
  }
}

/** Consecutive steps of a campaign, with the last known index of the first. */
export interface StepRange {
  ops: Op[];
  index: number;
}

/** Inserts steps at `index`, or at the end by default. */
export async function addSteps(id: string, ops: Op[], index = Infinity): Promise<StepRange> {
  const saved = await savePlan(id, (plan) => ({ ops: plan.ops.toSpliced(index, 0, ...ops) }));
  const first = Math.min(index, saved.ops.length - ops.length);
  return { ops: saved.ops.slice(first, first + ops.length), index: first };
}

/** Finds the steps by content, because a colleague's edit may have shifted their index. */
export async function removeSteps(id: string, { ops, index }: StepRange) {
  const target = JSON.stringify(ops);
  await savePlan(id, (plan) => {
    const [nearest] = [...plan.ops.keys()]
      .filter((start) => JSON.stringify(plan.ops.slice(start, start + ops.length)) === target)
      .sort((a, b) => Math.abs(a - index) - Math.abs(b - index));
    if (nearest === undefined) throw new Error("That step has been removed already");
    return { ops: plan.ops.toSpliced(nearest, ops.length) };
  });
}

const publish = (id: string) => call(api.POST("/v1/plans/{id}/publish", byId(id)));

/** Starts a campaign now, with a new end if one is given. If that is refused, it keeps its times. */
export async function publishPlan(plan: Plan, end?: string | null) {
  if (end === undefined) return publish(plan.id);
  const { id, status, starts_at, ends_at } = plan;
  // Publishing replaces the start, but until then an end before it would be refused.
  const isStartInTheWay = end && starts_at && Date.parse(end) <= Date.parse(starts_at);
  await savePlan(id, () => ({ ends_at: end, ...(isStartInTheWay && { starts_at: null }) }));
  try {
    return await publish(id);
  } catch (error) {
    const times = { ends_at, ...(status === "scheduled" && { starts_at }) };
    await savePlan(id, () => times, { isCancellable: false }).catch(() => undefined);
    throw error;
  }
}
