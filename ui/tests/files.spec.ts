import type { Page } from "@playwright/test";
import { button, choose, field, link, shows } from "./support/screen";
import { expect, test } from "./support/test";

const offer = (page: Page, text: string) =>
  page
    .getByLabel("Drop a file here")
    .setInputFiles({ name: "range.csv", mimeType: "text/csv", buffer: Buffer.from(text) });

test("a file's columns are mapped, its changes shown, and only then made", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("AB");
  const page = await visit(category.path);
  await choose(page, "More for this category", "Import into");
  await offer(page, `Ours,Wording,Slot\n${category.sku("B")},B,1\n${category.sku("N")},N,2\n`);
  await expect(page.getByRole("alert")).toContainText("cannot tell what each column is");
  await field(page, "SKU").selectOption("Ours");
  await field(page, "Name").selectOption("Wording");
  await field(page, "Position").selectOption("Slot");
  await expect(page.getByText("at 2 in Shelf")).toBeVisible();
  await category.serves("AB");

  await button(page, "Confirm import").click();
  await page.getByRole("link", { name: "Open Shelf" }).click();
  await shows(page, "BNA");
  await category.serves("BNA");
});

test("a faulty file names its lines, and cannot be confirmed", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const page = await visit(`/import?category=${category.id}`);
  await offer(page, `sku,position\n${category.sku("A")},1\n${category.sku("B")},1\n`);
  await expect(page.getByRole("alert")).toContainText("line 3");
  await expect(button(page, "Confirm import")).toBeDisabled();
});

test("an export comes back in without changes", async ({ shop, visit }) => {
  const category = await shop.category("CAB");
  const page = await visit(category.path);
  const download = page.waitForEvent("download");
  await choose(page, "More for this category", "Export for Excel");
  const file = await (await download).path();
  await link(page, "Import").click();
  await page.getByLabel("Drop a file here").setInputFiles(file);
  await expect(page.getByText("This file changes nothing")).toBeVisible();
});
