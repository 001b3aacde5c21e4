/** The recipes that a dialog offers: the shop's own, and the ready ones that it has not made yet. */

import { toStableJson } from "../conditions/condition";
import { namesOtherCategory, PRESETS, type Template } from "./keys";
import { useSession } from "../session/session";
import type { Recipe } from "./queries";
import { createRecipe, deleteRecipe, findNamesake, unusedName } from "./save";

/** An existing recipe, or a template that is created on save. */
export type RecipeChoice = Template & { id?: string };

export const findEquivalent = (recipes: Recipe[], { rank }: Template) =>
  recipes.find((one) => toStableJson(one.rank) === toStableJson(rank));

/** Returns the choices by option value, and the options of a select. */
export function useRecipeChoices(all: Recipe[]) {
  // A ready recipe is created when it is chosen, and another category's order is not for everyone to follow.
  const { canEditShop } = useSession();
  const recipes = all.filter(({ rank }) => !namesOtherCategory(rank));
  const presets = Object.entries(PRESETS).filter(
    ([, preset]) => canEditShop && !findEquivalent(recipes, preset),
  );
  const choices = new Map<string, RecipeChoice>([
    ...recipes.map((recipe) => [recipe.id, recipe] as const),
    // Recipe IDs have no spaces, so these values cannot collide with one.
    ...presets.map(
      ([id, template]) =>
        [` ready ${id}`, { ...template, name: unusedName(recipes, template.name) }] as const,
    ),
  ]);
  // The API lets recipes share a name, so those are told apart by their IDs.
  const labelOf = ({ id, name }: RecipeChoice) =>
    id && findNamesake(recipes, name, id) ? `${name} (${id})` : name;
  const options = Object.fromEntries(
    [...choices].map(([value, choice]) => [value, labelOf(choice)]),
  );
  return { choices, options };
}

/** Calls `save` with the recipe's ID. A recipe that was created for it is deleted if it fails. */
export async function withRecipe<T>(
  chosen: RecipeChoice | undefined,
  save: (id: string) => Promise<T>,
) {
  if (!chosen) throw new Error("Someone has deleted that recipe. Choose another");
  const id = chosen.id ?? (await createRecipe(chosen)).id;
  try {
    return await save(id);
  } catch (error) {
    if (!chosen.id) await deleteRecipe(id).catch(() => undefined);
    throw error;
  }
}
