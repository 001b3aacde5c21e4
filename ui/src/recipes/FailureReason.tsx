import { deletedCategoryMessage } from "../api/explain";
import { plainly } from "../api/plainly";
import type { Category } from "../api/types";
import { useCategories } from "../categories/queries";
import { categoriesIn, type Condition } from "../conditions/condition";
import { categoriesInKeys } from "./keys";
import { useRecipes } from "./queries";

/** Why a category's recipe, or its rule for members, is failing. */
export function FailureReason({ of }: { of: Pick<Category, "error" | "recipe" | "members"> }) {
  const known = useCategories().data;
  const recipe = useRecipes(Boolean(of.recipe)).data?.find(({ id }) => id === of.recipe);
  const deletedCategory = [
    ...(of.members ? categoriesIn(of.members as Condition) : []),
    ...categoriesInKeys(recipe?.rank ?? []),
  ].find((named) => known?.every(({ id }) => id !== named));
  if (deletedCategory) return deletedCategoryMessage(deletedCategory);
  return plainly({ detail: of.error ?? "" }) ?? "Something went wrong in Endcap.";
}
