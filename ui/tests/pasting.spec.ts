import type { Page } from "@playwright/test";
import { paste } from "./support/input";
import { card, field, press, submit } from "./support/screen";
import type { Shop } from "./support/shop";
import { expect, test } from "./support/test";

/** A category of products whose IDs are their names. */
async function shelve(shop: Shop, ids: string[]) {
  const category = await shop.category([]);
  await shop.send("PATCH", "/products", { products: ids.map((id) => ({ id, name: id })) });
  await category.change({ op: "add", products: ids });
  return category;
}

async function open(page: Page) {
  await page.locator(".card-name").first().waitFor();
  await press(page, "v");
}

const applying = (page: Page) =>
  page
    .getByRole("list", { name: "Lines" })
    .getByRole("listitem")
    .filter({ hasText: "Applies" })
    .locator(".grow > small");

test("a rank or a quantity is not taken for a product, in a shop with numbers for IDs", async ({
  shop,
  visit,
}) => {
  const category = await shelve(shop, ["1", "2", "3", "101", "102", "103", "CAP"]);
  const page = await visit(category.path);
  await open(page);
  for (const [text, expected] of [
    ["SKU\tRank\n103\t1\n999\t2\n101\t3\n", ["103", "101"]],
    ["Rank,product_id\r\n3,102\r\n2,999\r\n", ["102"]],
    ["1\t103\n2\t999\n3\t102", ["103", "102"]],
    ["101\t2", ["101"]],
    ["2, CAP", ["CAP"]],
    ["103, 102\n101, 3, 2", ["103", "102", "101", "3", "2"]],
    ["SKU;Rank\n102;3\n999;1", ["102"]],
  ] as const) {
    await paste(field(page, "SKUs"), text);
    await expect(applying(page), text).toHaveText([...expected]);
  }

  await expect(page.getByRole("dialog")).toContainText("999 not read: 1");
  await field(page, "Read the SKUs from").selectOption("Column 2: Rank");
  await submit(page);
  expect(await category.top()).toEqual(["3", "1", "2", "101", "102", "103", "CAP"]);
});

test("quotes, line breaks in cells and lists on several lines lose no SKU", async ({
  shop,
  visit,
}) => {
  const category = await shelve(shop, ["HAT", "BOOT", "SKI", "POLE", "A,B"]);
  const page = await visit(category.path);
  await open(page);
  for (const [text, expected] of [
    ['Board 60" long\tSKI\nCap\tHAT', ["SKI", "HAT"]],
    ['"Best" boot\tBOOT\n"Open\tPOLE\nCap\tHAT', ["BOOT", "POLE", "HAT"]],
    ['"Two\nlines"\tPOLE\nCap\tSKI', ["POLE", "SKI"]],
    ["A,B\nHAT", ["A,B", "HAT"]],
    ["POLE, SKI,\nBOOT, HAT", ["POLE", "SKI", "BOOT", "HAT"]],
  ] as const) {
    await paste(field(page, "SKUs"), text);
    await expect(applying(page), text).toHaveText([...expected]);
  }
  await submit(page);
  await expect(card(page, "POLE").locator(".card-position")).toHaveText("1");
});
