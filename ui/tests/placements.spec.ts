import { readFile } from "node:fs/promises";
import { button, field, link } from "./support/screen";
import { expect, test } from "./support/test";

const BRAND = "=<img src=x onerror=alert(1)> & Co";

test("a brand gets a table, a CSV and a statement that prints whole", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const [a, b] = [..."AB"].map(category.sku);
  const edit = (...products: object[]) => shop.send("PATCH", "/products", { products });
  await edit({ id: a, attributes: { brand: BRAND } }, { id: b, attributes: { brand: "Other" } });
  await category.change({ op: "pin", product: b, position: 3 });
  for (let round = 0; round < 30; round++) {
    await category.change({ op: "pin", product: a, position: 2 - (round % 2) });
  }
  await edit({ id: a, in_stock: false });

  const page = await visit(`/placements?category=${category.id}`, "Ada");
  const rows = page.getByRole("table", { name: "Placements" }).locator("tbody tr");
  await expect(rows).toHaveCount(31);
  await field(page, "Brand").selectOption(BRAND);
  await expect(rows).toHaveCount(30);
  await expect(rows.last()).toContainText(BRAND);
  await expect(rows.last()).toContainText(/Position 1.*Still running/);
  const soldOut = (row: typeof rows) => row.getByRole("cell").nth(5);
  await expect(soldOut(rows.first())).toHaveText("–");
  await expect(soldOut(rows.last())).toHaveText(/\d s/);

  const saved = async (name: string) => {
    const download = page.waitForEvent("download");
    await button(page, name).click();
    return readFile(await (await download).path(), "utf8");
  };
  const lines = (await saved("Download CSV")).trim().split("\n");
  expect(lines).toHaveLength(31);
  expect(lines[1]).toContain(`,'${BRAND},`);

  await link(page, "Statement").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText(BRAND);
  const heads = JSON.parse(await saved("Download the heads"));
  expect(heads[category.id].version).toBe((await category.history())[0].version);
  await expect(page.getByText(heads[category.id].hash)).toBeVisible();
  await expect(page.locator("img")).toHaveCount(0);

  await page.emulateMedia({ media: "print" });
  await expect(page.getByRole("button")).toHaveCount(0);
  const pdf = (await page.pdf({ preferCSSPageSize: true })).toString("latin1");
  expect(pdf.match(/\/Type \/Page\b/g)!.length).toBeGreaterThan(2);
});
