import { useQuery } from "@tanstack/react-query";
import type { HistoryItem } from "../api/types";
import { useCategoryLabels } from "../categories/queries";
import { recipesQuery } from "../recipes/queries";
import { describeChange } from "./describeChange";

/** Returns `describeChange`, bound to the current names of recipes and categories. */
export function useDescribeChange(items: HistoryItem[]) {
  const category = useCategoryLabels();
  const enabled = items.some(({ settings }) => settings?.recipe);
  const recipes = useQuery({ ...recipesQuery, enabled }).data;
  const recipe = (id: string) => recipes?.find((one) => one.id === id)?.name ?? id;
  return (item: HistoryItem) => describeChange(item, { category, recipe });
}
