import type { Notice } from "../api/types";
import { buildUrl, categoryPath, changePath } from "../lib/url";
import { recipePath } from "../recipes/queries";

/** Returns a link to the page where a notice's cause can be put right. */
export function cureOf(notice: Notice): [label: string, href: string] {
  const { kind, change, plan, recipe, category, product } = notice;
  if (change) return ["See the change", changePath(change)];
  if (plan && kind === "approval_waiting") return ["Review it", `/campaigns/${plan}`];
  if (kind === "clock_ahead") return ["See the campaigns", "/campaigns"];
  if (plan) return ["Open the campaign", `/campaigns/${plan}`];
  // Only a category's page says why its recipe fails.
  if (recipe && kind !== "rule_failing")
    return ["Open the recipe", buildUrl(recipePath(recipe), { category })];
  if (!category) return ["Open the Shop page", "/shop"];
  if (kind === "sync_failing") return ["See the deliveries", categoryPath(category, "deliveries")];
  const path = buildUrl(categoryPath(category), { find: product });
  return [product ? "See the pin" : "Open the category", path];
}
