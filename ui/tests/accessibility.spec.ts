import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { tourDecisions } from "./support/decisions";
import { tourRecovery } from "./support/recovery";
import { button, card, press } from "./support/screen";
import type { Shop } from "./support/shop";
import { tourRules } from "./support/seed";
import { expect, test } from "./support/test";

/** In light and in dark. */
async function audit(page: Page, what: string) {
  await page.getByRole("heading", { level: 1 }).waitFor();
  await expect(page.locator(".loading, [aria-busy=true]")).toHaveCount(0);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const axe = new AxeBuilder({ page }).setLegacyMode();
    if (colorScheme === "dark") axe.withRules("color-contrast");
    const findings = (await axe.analyze()).violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    expect.soft(findings, `${what}, ${colorScheme}`).toEqual([]);
  }
}

/** A category with a product of every kind. */
async function varied(shop: Shop) {
  const category = await shop.category("ABCDE");
  const [a, b, c, d] = [..."ABCD"].map(category.sku);
  await category.change({ op: "pin", product: a, position: 2 }, { op: "hide", products: [b] });
  const products = [
    { id: c, in_stock: false },
    { id: d, published: false },
  ];
  await shop.send("PATCH", "/products", { products });
  await category.signal("sales", { A: 2, E: 2 }, -1);
  await category.signal("sales", { A: 3, E: 1 });
  return category;
}

test("the pages before signing in", async ({ page }) => {
  for (const path of ["/", "/setup", "/sign-on-failed"]) {
    await page.goto(path);
    await audit(page, path);
  }
});

test("the shop's pages", async ({ shop, visit }) => {
  const category = await varied(shop);
  const plan = await shop.send("POST", `${category.path}/plans`, { name: "Draft", ops: [] });
  const page = await visit("/", "Root");
  await button(page, "Sign out").waitFor();
  const sections = await page
    .getByRole("navigation", { name: /Main|Records|Setup/ })
    .getByRole("link")
    .evaluateAll((links) => links.map((link) => link.getAttribute("href")!));
  expect(sections).toContain("/health");
  for (const path of [
    ...sections,
    "/shopify",
    `/campaigns/${plan.id}`,
    "/history/access",
    "/placements/statement",
    "/nowhere",
  ]) {
    await page.goto(path);
    await audit(page, path);
  }

  await page.goto("/import");
  const file = { name: "a.csv", mimeType: "text/csv", buffer: Buffer.from("sku,name\nnew,New\n") };
  await page.getByLabel("Drop a file here").setInputFiles(file);
  await expect(button(page, "Confirm import")).toBeEnabled();
  await audit(page, "an import's review");
});

test("a category's pages, at a tablet's width", async ({ shop, visit }) => {
  const category = await varied(shop);
  const page = await visit(category.path);
  await page.setViewportSize({ width: 768, height: 1024 });
  const tabs = ["/campaigns", "/leaders", "/history", "/compare", "/leaders?show=exposure"];
  for (const rest of ["", "?version=2", ...tabs]) {
    await page.goto(category.path + rest);
    await audit(page, `the category${rest}`);
    const overflow = await page
      .getByRole("main")
      .evaluate((main) => main.scrollWidth - main.clientWidth);
    expect(overflow).toBe(0);
  }
});

test("the selection, the list, the menu and the dialogs", async ({ shop, visit }) => {
  const category = await varied(shop);
  const page = await visit(category.path);
  await card(page, "E").click();
  await audit(page, "a selection");
  await button(page, "List").click();
  await button(page, "More for this order").click();
  await audit(page, "the list and a menu");
  await press(page, "Escape");

  for (const key of ["i", "m", "p", "a", "v", "o", "c", "e", "?"]) {
    await card(page, "E").click();
    await press(page, key);
    await page.getByRole("dialog").waitFor();
    await audit(page, `the dialog of ${key}`);
    await press(page, "Escape");
  }
});

test("filters, recipes and the morning's check", async ({ shop, visit }) => {
  await tourRules(shop, await visit("/"), audit);
});

test("what is away, held or running", async ({ shop, visit }) => {
  await tourDecisions(shop, await visit("/"), audit);
});

test("notices, undoing many, restoring and edits", async ({ shop, visit }) => {
  await tourRecovery(shop, await visit("/"), audit);
});
