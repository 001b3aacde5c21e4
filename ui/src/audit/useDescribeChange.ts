import { useQuery } from "@tanstack/react-query";
import type { HistoryItem } from "../api/types";
import { useCategoryLabels } from "../categories/queries";
import { recipesQuery } from "../recipes/queries";
import { describeChange } from "./describeChange";

/** Tells these lines of history, with today's names for the recipes and categories in them. */
export function useDescribeChange(items: HistoryItem[]) {
  const category = useCategoryLabels();
  const enabled = items.some(({ settings }) => settings?.recipe);
  const recipes = useQuery({ ...recipesQuery, enabled }).data;
  const recipe = (id: string) => recipes?.find((one) => one.id === id)?.name ?? id;
  return (item: HistoryItem) => describeChange(item, { category, recipe });
}
