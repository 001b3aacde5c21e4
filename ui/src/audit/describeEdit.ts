/** Says in words how one version of a recipe or a campaign differs from the one before. */

import type { Op, Plan } from "../api/types";
import { describeOp, type OpNames } from "../arrange/describe";
import { describeSchedule } from "../campaigns/status";
import { toStableJson } from "../conditions/condition";
import type { NameOf } from "../conditions/describe";
import { describeLength } from "../experiments/describe";
import { listSome, pluralize } from "../lib/text";
import { describeKeys, EVERY } from "../recipes/describe";
import type { Recipe } from "../recipes/queries";
import type { Edit } from "./useEdits";

const MAX_STEPS = 3;
const MAX_CATEGORIES = 4;

type EditNames = OpNames & { recipe: NameOf };
type Line = string | false | null | undefined;

/** The items that are in the first list more often than in the second. */
function without<T>(items: T[], others: T[]) {
  const left = others.map(toStableJson);
  return items.filter((item) => {
    const index = left.indexOf(toStableJson(item));
    if (index >= 0) left.splice(index, 1);
    return index < 0;
  });
}

const differ = (a: unknown, b: unknown) => toStableJson(a) !== toStableJson(b);

function changedSteps(before: Plan | null, after: Plan | null) {
  const [old, now] = [before?.ops ?? [], after?.ops ?? []];
  return { added: without(now, old), removed: without(old, now) };
}

/** The steps that `describeEdit` puts into words, so that their products can be looked up. */
export function describedSteps(edit: Edit): Op[] {
  if (edit.kind !== "plan") return [];
  const { added, removed } = changedSteps(edit.before, edit.after);
  return [...added.slice(0, MAX_STEPS), ...removed.slice(0, MAX_STEPS)];
}

function describeSteps(label: string, ops: Op[], names: OpNames): Line[] {
  const more = ops.length - MAX_STEPS;
  return [
    ...ops.slice(0, MAX_STEPS).map((op) => `${label}: ${describeOp(op, names)}`),
    more > 0 && `and ${pluralize(more, "more step")}`,
  ];
}

function describeRecipe(before: Recipe | null, after: Recipe | null, names: EditNames): Line[] {
  const rules = ({ rank }: Recipe) => describeKeys(rank, names.category);
  if (!before || !after) return [`Rules: ${rules((after ?? before)!)}`];
  const isReranked = differ(before.rank, after.rank);
  const { length } = after.categories;
  return [
    before.name !== after.name && `Renamed from “${before.name}”`,
    isReranked && `Rules before: ${rules(before)}`,
    isReranked && `Rules after: ${rules(after)}`,
    before.every !== after.every && `Runs: ${EVERY[before.every]} → ${EVERY[after.every]}`,
    isReranked && length > 0 && `Used in ${pluralize(length, "category", "categories")}`,
  ];
}

const describeTest = ({ test }: Plan) =>
  test?.period_seconds
    ? `A test of ${test.metric}, in periods of ${describeLength(test.period_seconds)}`
    : "No longer a test";

function describePlan(before: Plan | null, after: Plan | null, names: EditNames): Line[] {
  const list = (label: string, ids: string[]) =>
    ids.length > 0 && `${label} ${listSome(ids.map(names.category), MAX_CATEGORIES)}`;
  if (!before || !after) {
    const plan = (after ?? before)!;
    return [
      list("In", plan.categories),
      plan.starts_at && describeSchedule(plan),
      plan.recipe && `Recipe: ${names.recipe(plan.recipe)}`,
      plan.test && describeTest(plan),
      ...describeSteps("Step", plan.ops, names),
    ];
  }
  const { added, removed } = changedSteps(before, after);
  const [was, is] = [describeSchedule(before), describeSchedule(after)];
  return [
    before.name !== after.name && `Renamed from “${before.name}”`,
    list("Now also in", without(after.categories, before.categories)),
    list("No longer in", without(before.categories, after.categories)),
    was !== is && `Schedule: ${was} → ${is}`,
    before.recipe !== after.recipe &&
      (after.recipe ? `Recipe: ${names.recipe(after.recipe)}` : "Recipe taken off"),
    describeTest(before) !== describeTest(after) && describeTest(after),
    ...describeSteps("New step", added, names),
    ...describeSteps("Step taken out", removed, names),
    added.length + removed.length === 0 && differ(before.ops, after.ops) && "Steps rearranged",
  ];
}

/** Returns a line for each thing that an edit changed. */
export function describeEdit(edit: Edit, names: EditNames): string[] {
  if (edit.kind === "plan" && edit.action === "reject")
    return [`“${edit.after?.rejection?.reason}”`];
  if (!["create", "edit", "delete"].includes(edit.action)) return [];
  const lines =
    edit.kind === "recipe"
      ? describeRecipe(edit.before, edit.after, names)
      : describePlan(edit.before, edit.after, names);
  return lines.filter((line) => typeof line === "string");
}
