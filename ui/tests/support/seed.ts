import type { Page } from "@playwright/test";
import { button, card, choose, field, press } from "./screen";
import type { Shop } from "./shop";

/** ABCDE at rising prices. B and D are on sale, A is sold out, and E, C and D sell best. */
export async function seedCategory(shop: Shop) {
  const category = await shop.category("ABCDE");
  const size = (Size: string, in_stock: boolean) => ({ options: { Size }, price: "20", in_stock });
  const details = {
    A: { attributes: { brand: "Acme" }, in_stock: false },
    B: {
      attributes: { brand: "Acme" },
      tags: ["sale"],
      variants: [size("M", true), size("L", false)],
    },
    C: {},
    D: { tags: ["sale"] },
    E: { tags: ["gift"] },
  };
  const products = Object.entries(details).map(([name, own], nth) => ({
    id: category.sku(name),
    price: `${10 * (nth + 1)}`,
    ...own,
  }));
  await shop.send("PATCH", "/products", { products });
  await category.signal("sales", { E: 9, C: 5, D: 2 });
  return category;
}

/** Goes through each screen that shows a condition or a recipe, and has it checked. */
export async function tourRules(
  shop: Shop,
  page: Page,
  check: (page: Page, what: string) => Promise<void>,
) {
  const { id, path } = await seedCategory(shop);
  const tagged = { field: "tags", is: ["sale", "gift"] };
  const cheap = { field: "price", at_least: 5, at_most: 45 };
  const condition = { all: [{ in_category: id }, { any: [tagged, cheap] }] };
  const blend = [{ by: { metric: "sales", days: 7 }, weight: 3 }, { by: "launched_at" }];
  await shop.send("PUT", `/recipes/${id}`, { name: "Tour", rank: [{ first: tagged }, { blend }] });
  await shop.send("PUT", path, { recipe: id });

  await page.goto(`${path}?where=${JSON.stringify(condition)}`);
  await card(page, "D").waitFor();
  await check(page, "a filter");
  await page.goto(path);
  await card(page, "E").dblclick();
  await page.getByText("Why is it here?").waitFor();
  await check(page, "why it is here");
  await press(page, "Escape");
  await choose(page, "Change the rules", "Recipe…");
  await page.getByRole("list", { name: "Preview" }).waitFor();
  await check(page, "attaching a recipe");
  await page.goto(`/recipes/${id}`);
  await page.getByRole("list", { name: "Preview" }).waitFor();
  await check(page, "the recipe editor");
  await page.goto("/?show=check");
  await field(page, `Choose Shelf ${id.slice(1)}`).check();
  await check(page, "the morning's check");
  await button(page, "Settings for 1…").click();
  await check(page, "settings for many");
}
