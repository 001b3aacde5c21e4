/** The drafts that a contributor's edits of a category make by themselves. */

import { queryClient } from "../api/queryClient";
import { api, call } from "../api/client";
import type { Plan, Session } from "../api/types";
import { retry } from "../api/writes";
import { categoryQuery } from "../categories/queries";
import { plansQuery } from "./queries";

/** A campaign that was given a name or a start is for something else, and takes no stray edit. */
const NAME_START = "Changes to ";
const MAX_NAME_LENGTH = 200;

export const isProposalOf = (user: string, category: string) => (plan: Plan) =>
  plan.category === category &&
  plan.writers[0] === user &&
  plan.name.startsWith(NAME_START) &&
  !plan.starts_at;

/** Returns the ID of the user's draft for a category, and creates it if there is none. */
export async function openProposal(category: string) {
  const { id: user } = queryClient.getQueryData<Session>(["session"])!;
  const plans = await retry(() => queryClient.fetchQuery(plansQuery(category)));
  const open = plans.filter(isProposalOf(user, category)).find(({ status }) => status === "draft");
  if (open) return open.id;
  const { name } = await retry(() => queryClient.ensureQueryData(categoryQuery(category)));
  const body = {
    name: [...(NAME_START + name)].slice(0, MAX_NAME_LENGTH).join(""),
    categories: [category],
    ops: [],
  };
  return (await retry((header) => call(api.POST("/v1/plans", { params: { header }, body })))).id;
}
