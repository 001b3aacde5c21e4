import type { HistoryItem } from "../api/types";
import { useCategoryLabels } from "../categories/queries";
import { useRecipeNames } from "../recipes/queries";
import { describeChange } from "./describeChange";

/** Returns `describeChange`, bound to the current names of recipes and categories. */
export function useDescribeChange(items: HistoryItem[]) {
  const category = useCategoryLabels();
  const recipe = useRecipeNames(items.some(({ settings }) => settings?.recipe));
  return (item: HistoryItem) => describeChange(item, { category, recipe });
}
