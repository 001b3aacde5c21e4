import { expect, type APIRequestContext, type Page } from "@playwright/test";
import { reversing } from "./decisions";
import { button, field, press } from "./screen";
import type { Category, Shop } from "./shop";

/** Returns a function that calls the API with a new token of this name. */
export async function tokenNamed(shop: Shop, request: APIRequestContext, name: string) {
  const { token } = await shop.send("POST", "/tokens", { name, role: "merchandiser" });
  const headers = { Authorization: `Bearer ${token}` };
  return async (method: string, path: string, data: object) => {
    const response = await request.fetch(`/v1${path}`, { method, headers, data });
    expect(response.ok(), await response.text()).toBe(true);
    return response.json();
  };
}

export const toTop = (category: Category, name: string) => ({
  op: "move",
  products: [category.sku(name)],
  to: "top",
});

export const notices = (page: Page) => page.getByRole("region", { name: "Notices" });

/** Waits until the server has a notice that mentions this ID. */
export const noticed = (shop: Shop, id: string) =>
  expect
    .poll(async () => JSON.stringify(await shop.send("GET", "/notices")), { timeout: 60_000 })
    .toContain(`"${id}"`);

/** Unpublishes the whole catalog in one write, and returns that change. */
export async function unpublishAll(shop: Shop, send = shop.send.bind(shop)): Promise<string> {
  const { items } = await shop.send("GET", "/products?limit=1000");
  const products = items.map(({ id }: { id: string }) => ({ id, published: false, price: "0" }));
  return (await send("PATCH", "/products", { products })).change;
}

/** Goes through each screen that tells of a mistake or takes one back, and has it checked. */
export async function tourRecovery(
  shop: Shop,
  page: Page,
  check: (page: Page, what: string) => Promise<void>,
) {
  const [category, ranked] = [await shop.category("ABCD"), await shop.category("EF")];
  await shop.category(Array.from({ length: 30 }, (_, nth) => `Filler ${nth}`));
  const opened = (await ranked.history())[0].at;
  await reversing(shop, ranked.id);
  await shop.send("PUT", ranked.path, { recipe: ranked.id });
  await shop.send("PUT", `/recipes/${ranked.id}`, { rank: [{ by: "price" }], every: "day" });
  const draft = { name: "Tour", ops: [toTop(category, "B")] };
  const plan = await shop.send("POST", `${category.path}/plans`, draft);
  await category.change(toTop(category, "C"));
  await category.change(toTop(category, "D"));
  await category.change({ op: "hide", products: [category.sku("D")] });
  const change = await unpublishAll(shop);
  await noticed(shop, change);

  await page.goto("/");
  await notices(page).waitFor();
  await check(page, "notices");
  await page.goto("/history");
  await button(page, /Show what it did/)
    .first()
    .click();
  await check(page, "history");
  await field(page, "Action").selectOption("move");
  await field(page, "Who").fill("Owner");
  await expect(field(page, "Show automatic changes")).toBeHidden();
  await button(page, "Undo all of these…").click();
  await page.getByRole("region", { name: "Conflicts" }).waitFor();
  await check(page, "undoing many");
  await shop.send("POST", `/changes/${change}/undo`, {});

  await page.goto(`${category.path}?at=${opened}`);
  await button(page, "Restore this…").waitFor();
  await check(page, "a past order");
  await button(page, "Restore this…").click();
  await field(page, "Restore other categories too").check();
  await button(page, /Choose all/).click();
  await page.getByText("again at its next run").waitFor();
  await check(page, "restoring many");

  await page.goto(`/recipes/${ranked.id}`);
  await button(page, "Earlier versions").click();
  await check(page, "a recipe's versions");
  await button(page, /Bring back/).click();
  await check(page, "bringing a version back");
  await press(page, "Escape");
  await page.goto(`/campaigns/${plan.id}`);
  await check(page, "a draft");
  await button(page, "Who edited it").click();
  await check(page, "a campaign's edits");
}
