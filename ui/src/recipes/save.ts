import { api, byId, call } from "../api/client";
import type { Schemas } from "../api/types";
import { undoChange } from "../api/writes";
import { slugify } from "../lib/text";
import { readSlice } from "../shelf/source";
import type { Template } from "./keys";
import { readRecipes } from "./queries";

/** Creates a recipe with an unused ID derived from its name. */
export async function createRecipe(recipe: Template) {
  const taken = new Set((await readRecipes()).map(({ id }) => id));
  const stem = [...slugify(recipe.name)].slice(0, 40).join("") || "recipe";
  let id = stem;
  for (let nth = 2; taken.has(id); nth++) id = `${stem}-${nth}`;
  return call(api.PUT("/v1/recipes/{id}", { ...byId(id), body: { ...recipe, base_revision: 0 } }));
}

export const deleteRecipe = (id: string) => call(api.DELETE("/v1/recipes/{id}", byId(id)));

async function holdFirst(id: string, keep: number) {
  const { rows, version } = await readSlice({ category: id }, 0, keep);
  const products = rows.flatMap(({ item }) => (item.held ? [] : item.id));
  if (products.length === 0) return null;
  const body = { ops: [{ op: "hold" as const, products }], base_version: version };
  return (await call(api.POST("/v1/categories/{id}/changes", { ...byId(id), body }))).id;
}

/** A recipe runs as soon as it is set, so the first `keep` products are held before that. */
export async function saveSettings(id: string, body: Schemas["SettingsEdit"], keep = 0) {
  // Check first, because a PUT to a deleted category would recreate it.
  await call(api.GET("/v1/categories/{id}", byId(id)));
  const holdChange = keep > 0 ? await holdFirst(id, keep) : null;
  try {
    return await call(api.PUT("/v1/categories/{id}", { ...byId(id), body }));
  } catch (error) {
    if (holdChange) await undoChange(holdChange);
    throw error;
  }
}
