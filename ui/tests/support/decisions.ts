import { expect } from "@playwright/test";
import type { Shop } from "./shop";

/** A category whose rule brings a new product for each letter, while that is tagged. */
export async function ruledCategory(shop: Shop, letters: string) {
  const category = await shop.category("");
  const tag = (names: string, tags: string[]) =>
    shop.send("PATCH", "/products", {
      products: [...names].map((name) => ({ id: category.sku(name), name, tags })),
    });
  const size = async () => (await shop.send("GET", category.path)).size;
  /** Tags or untags products, and waits for the rule to follow. */
  async function feed(names: string, isListed: boolean) {
    const expected = (await size()) + (isListed ? names.length : -names.length);
    await tag(names, isListed ? [category.id] : []);
    await expect.poll(size).toBe(expected);
  }
  await shop.send("PUT", category.path, { members: { field: "tags", is: category.id } });
  await feed(letters, true);
  return Object.assign(category, {
    sendAway: (names: string) => feed(names, false),
    bringBack: (names: string) => feed(names, true),
  });
}

/** A recipe, named after its ID, that ranks from Z to A. */
export const reversing = (shop: Shop, id: string) =>
  shop.send("PUT", `/recipes/${id}`, {
    name: id,
    every: "hour",
    rank: [{ by: "name", order: "desc" }],
  });

/** The first of March 2099, at 9:00 in the shop. */
export const FAR_OFF = "2099-03-01T00:00:00Z";
