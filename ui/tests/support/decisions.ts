import { expect, type Page } from "@playwright/test";
import { button, card, choose, field } from "./screen";
import type { Category, Shop } from "./shop";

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

/** Publishes a campaign in one category, and returns its ID. */
export async function publish(shop: Shop, category: Category, draft: object): Promise<string> {
  const { id } = await shop.send("POST", `${category.path}/plans`, draft);
  await shop.send("POST", `/plans/${id}/publish`);
  return id;
}

/** Goes through each screen that shows what is away, held or running, and has it checked. */
export async function tourDecisions(
  shop: Shop,
  page: Page,
  check: (page: Page, what: string) => Promise<void>,
) {
  const category = await ruledCategory(shop, "ABC");
  const [a, b] = [..."AB"].map(category.sku);
  await category.change(
    { op: "pin", product: a, position: 2, until: FAR_OFF },
    { op: "hide", products: [a] },
    { op: "hold", products: [a, b], until: FAR_OFF },
  );
  await category.sendAway("A");
  await reversing(shop, category.id);
  const stray = (await shop.category("X")).sku("X");
  const draft = { name: "Tour", recipe: category.id, ops: [{ op: "hide", products: [a, stray] }] };
  const running = await publish(shop, category, draft);
  const { id } = await shop.send("POST", `${category.path}/plans`, draft);

  await page.goto(category.path);
  await button(page, "Review").click();
  await page.getByRole("group", { name: "Running campaigns" }).waitFor();
  await check(page, "what is away");
  await choose(page, "Change the rules", "Members by rule…");
  await button(page, "Add a test: Category").click();
  await field(page.getByRole("dialog"), "Category").selectOption((await shop.category("")).id);
  await button(page, "Save").click();
  await page.getByText("will leave").waitFor();
  await check(page, "the question before a rule");
  await page.goto(`/campaigns/${running}`);
  await page.getByRole("region", { name: "Skipped" }).waitFor();
  await check(page, "a running campaign");
  await page.goto(`/campaigns/${id}`);
  await card(page, "B").waitFor();
  await choose(page, "More for this order", "Sort…");
  await page.getByLabel("Take the recipe off").waitFor();
  await check(page, "sorting against a recipe");
}
