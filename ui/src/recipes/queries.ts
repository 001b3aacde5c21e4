import { useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";
import type { Schemas } from "../api/types";
import type { RankKey } from "./keys";

/** A recipe is saved, and a run fails, with no change to a category, so the feed does not tell. */
export const POLL_MS = 3000;

export type Recipe = Omit<Schemas["RecipeInUse"], "rank"> & { rank: RankKey[] };

/** A shop has no more recipes than one page holds. */
export async function readRecipes() {
  const { items } = await call(api.GET("/v1/recipes", { params: { query: { limit: 1000 } } }));
  return (items as Recipe[]).sort((a, b) => a.name.localeCompare(b.name));
}

export const recipesQuery = { queryKey: ["recipes"], queryFn: readRecipes };

export const useRecipes = (enabled = true) =>
  useQuery({ ...recipesQuery, refetchInterval: POLL_MS, enabled });

export const recipePath = (id: string) => `/recipes/${encodeURIComponent(id)}`;
