import { useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";
import type { Schemas } from "../api/types";
import type { RankKey } from "./keys";

/** Saves and failed runs do not change a category, so the feed misses them and we poll. */
export const POLL_MS = 3000;

export type Recipe = Omit<Schemas["RecipeInUse"], "rank"> & { rank: RankKey[] };

/** One request is enough, because a shop cannot have more recipes than fit on a page. */
export async function readRecipes() {
  const { items } = await call(api.GET("/v1/recipes", { params: { query: { limit: 1000 } } }));
  return (items as Recipe[]).sort((a, b) => a.name.localeCompare(b.name));
}

export const recipesQuery = { queryKey: ["recipes"], queryFn: readRecipes };

export const useRecipes = (enabled = true) =>
  useQuery({ ...recipesQuery, refetchInterval: POLL_MS, enabled });

export const useRecipe = (id?: string | null) =>
  useRecipes(Boolean(id)).data?.find((recipe) => recipe.id === id);

/** Returns a function that gives a recipe's name. */
export function useRecipeNames(enabled: boolean) {
  const recipes = useQuery({ ...recipesQuery, enabled }).data;
  return (id: string) => recipes?.find((recipe) => recipe.id === id)?.name ?? id;
}

export const recipePath = (id: string) => `/recipes/${encodeURIComponent(id)}`;
