import { api, byId, call } from "../api/client";
import type { Schemas } from "../api/types";
import { stopIfCancelled, undoChange } from "../api/writes";
import { slugify } from "../lib/text";
import { MAX_SLICE, readSlice } from "../shelf/source";
import type { Template } from "./keys";
import { readRecipes, type Recipe } from "./queries";

/** Few products are held at the top, so one short page usually has them all. */
const FIRST_PAGE = 50;

export const findNamesake = (recipes: Recipe[], name: string, except?: string) =>
  recipes.find((other) => other.id !== except && other.name.toLowerCase() === name.toLowerCase());

export function unusedName(recipes: Recipe[], wanted: string) {
  let name = wanted;
  for (let nth = 2; findNamesake(recipes, name); nth++) name = `${wanted.slice(0, 190)} ${nth}`;
  return name;
}

/** Creates a recipe with an unused name, and an unused ID derived from that. */
export async function createRecipe(template: Template) {
  const recipes = await readRecipes();
  const recipe = { ...template, name: unusedName(recipes, template.name) };
  const taken = new Set(recipes.map(({ id }) => id));
  const stem = [...slugify(recipe.name)].slice(0, 40).join("") || "recipe";
  let id = stem;
  for (let nth = 2; taken.has(id); nth++) id = `${stem}-${nth}`;
  return call(api.PUT("/v1/recipes/{id}", { ...byId(id), body: { ...recipe, base_revision: 0 } }));
}

export const deleteRecipe = (id: string) => call(api.DELETE("/v1/recipes/{id}", byId(id)));

const change = (id: string, body: Schemas["ChangeRequest"]) =>
  call(api.POST("/v1/categories/{id}/changes", { ...byId(id), body }));

/** The products that are held from the first position on, without a gap. */
export async function readHeldAtTop(category: string) {
  const held: string[] = [];
  for (let limit = FIRST_PAGE; ; limit = MAX_SLICE) {
    const { rows } = await readSlice({ category }, held.length, limit);
    const gap = rows.findIndex(({ item }) => !item.held);
    held.push(...rows.slice(0, gap < 0 ? limit : gap).map(({ item }) => item.id));
    if (gap >= 0 || rows.length < limit || held.length >= MAX_SLICE) return held;
  }
}

interface Keep {
  /** How many of the first products to hold. */
  count: number;
  /** Whether to release the products that are held right after those. */
  releasesRest: boolean;
}

/** Returns the change that it made, if it needed one. */
async function keepFirst(id: string, { count, releasesRest }: Keep) {
  const { rows, version } = await readSlice({ category: id }, 0, Math.max(count, 1));
  const hold = rows.slice(0, count).flatMap(({ item }) => (item.held ? [] : item.id));
  const release = releasesRest ? (await readHeldAtTop(id)).slice(count) : [];
  const ops = [
    { op: "hold" as const, products: hold },
    { op: "release" as const, products: release },
  ].filter(({ products }) => products.length > 0);
  return ops.length > 0 ? (await change(id, { ops, base_version: version })).id : null;
}

/** A recipe runs as soon as it is set, so the products to `keep` are held before that. */
export async function saveSettings(
  id: string,
  body: Schemas["SettingsEdit"],
  { keep, cancelled }: { keep?: Keep; cancelled?: AbortSignal } = {},
) {
  // Check first, because a PUT to a deleted category would recreate it.
  const before = await call(api.GET("/v1/categories/{id}", byId(id)));
  const stop = () => cancelled && stopIfCancelled(cancelled);
  stop();
  const holdChange = keep && (await keepFirst(id, keep));
  async function put() {
    stop();
    return call(api.PUT("/v1/categories/{id}", { ...byId(id), body }));
  }
  const saved = await put().catch(async (error) => {
    if (holdChange) await undoChange(holdChange);
    throw error;
  });
  // Setting the recipe that a category has already starts no run.
  if (body.recipe && body.recipe === before.recipe && !saved.ordering_plan)
    await change(id, { ops: [{ op: "rank" }] });
  return saved;
}
