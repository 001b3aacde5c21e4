import { noticed, notices, tokenNamed, unpublishAll } from "./support/recovery";
import { button, card, link, submit } from "./support/screen";
import { numbered } from "./support/shop";
import { expect, test } from "./support/test";

test("a bad feed is noticed, and undone from its notice", async ({ shop, visit, request }) => {
  const category = await shop.category(numbered(40));
  const page = await visit("/");
  const sidebar = page.getByRole("navigation", { name: "Main" });
  await expect(page.getByText("40 products")).toBeVisible();
  await expect(notices(page)).toHaveCount(0);
  await expect(link(sidebar, "Categories")).toBeVisible();

  await noticed(shop, await unpublishAll(shop, await tokenNamed(shop, request, "Nightly feed")));
  await expect(link(sidebar, "Categories 1 notice")).toBeVisible();
  const auditor = await visit("/", "Ada");
  await expect(notices(auditor).getByRole("listitem")).toHaveCount(1);
  await expect(notices(auditor).getByRole("button")).toHaveCount(0);
  await link(auditor, "See the change").click();
  await expect(auditor.locator(".change")).toHaveText([
    /Nightly feed.*40 unpublished, 40 repriced/,
  ]);

  await button(notices(page), "Undo…").click();
  await expect(page.getByRole("dialog")).toContainText("gives 40 products back");
  await submit(page);
  expect(await category.top()).toHaveLength(40);
  await expect(notices(page)).toHaveCount(0, { timeout: 60_000 });
});

test("a notice leads to its cause, and stays dismissed", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const [a, b] = [..."AB"].map(category.sku);
  const draft = { name: "Heavy", ops: [{ op: "hide", products: [a, b] }] };
  const { id: plan } = await shop.send("POST", `${category.path}/plans`, draft);
  await category.change({ op: "remove", products: [a] });
  await shop.send("POST", `/plans/${plan}/publish`);
  await category.change({ op: "pin", product: b, position: 1 });
  await noticed(shop, plan);
  await noticed(shop, b!);

  const page = await visit("/");
  const items = notices(page).getByRole("listitem");
  await link(items, "See the pin").click();
  await expect(card(page, "B")).toContainText("Pinned");
  await page.goBack();
  await link(items, "Open the campaign").click();
  await expect(page.getByRole("region", { name: "Skipped" })).toBeVisible();
  await page.goBack();
  await button(items.filter({ hasText: "Heavy" }), "Dismiss this notice").click();
  await expect(items).toHaveText([/See the pin/]);
  await page.reload();
  await expect(items).toHaveText([/See the pin/]);
});
