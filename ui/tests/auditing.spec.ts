import { readFile } from "node:fs/promises";
import { button, card, drag, field, link, press, shows, submit } from "./support/screen";
import type { Shop } from "./support/shop";
import { expect, test } from "./support/test";

/** ABCD in version 2, ADBC in version 3, and D hidden in version 4. */
async function withPast(shop: Shop) {
  const category = await shop.category("ABCD");
  const opened = (await category.history())[0].at;
  await category.change({ op: "move", products: [category.sku("D")], to: { position: 2 } });
  await category.change({ op: "hide", products: [category.sku("D")] });
  return { category, opened };
}

test("an auditor gets no way to edit", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const page = await visit(category.path, "Ada");
  await drag(page, "C", "before", "A");
  await card(page, "C").click();
  await press(page, "t", "Alt+ArrowLeft", "Delete", "a", "Enter");
  await expect(page.getByText("Position over time")).toBeVisible();
  await expect(button(page, /Edit|To top|Add products|Undo/)).toHaveCount(0);
  await expect(link(page, "Import")).toBeHidden();
  await expect(page.getByRole("alert")).toBeHidden();
  await shows(page, "ABC");
});

test("history reads as sentences, filters, and downloads", async ({ shop, visit }) => {
  const { category } = await withPast(shop);
  const page = await visit(`${category.path}/history`, "Ada");
  const changes = page.locator(".change");
  await expect(changes).toHaveText([
    /Owner hid D/,
    /Owner moved D from 4 to 2/,
    /added A at 1/,
    /created/,
  ]);
  await field(page, "SKU").fill(category.sku("D"));
  await field(page, "Action").selectOption("move");
  await expect(changes).toHaveText([/moved D/]);
  await expect(link(page, "Download CSV")).toHaveAttribute("href", /product=/);

  const download = page.waitForEvent("download");
  await link(page, "Download CSV").click();
  const lines = (await readFile(await (await download).path(), "utf8")).trim().split("\n");
  expect(lines).toHaveLength(2);
  expect(lines[1]).toContain(`move,${category.sku("D")},D,4,2`);

  await field(page, "Who").fill("Nobody");
  await expect(page.getByText("No changes found")).toBeVisible();
});

test("a category is shown as it was", async ({ shop, visit }) => {
  const { category, opened } = await withPast(shop);
  const page = await visit(`${category.path}?at=${opened}`, "Ada");
  await shows(page, "ABCD");
  await link(page, "Back to now").click();
  await button(page, "As shoppers see it").click();
  await shows(page, "ABC");

  await link(page.getByRole("main"), "History").click();
  await link(page, "Version 3").click();
  await button(page, "As shoppers see it").click();
  await shows(page, "ADBC");

  await button(page, "As it was…").click();
  await field(page, "Time").fill("2020-01-01T09:00");
  await submit(page);
  await expect(page).toHaveURL(/at=2020-01-01T00%3A00%3A00Z/);
  await expect(page.getByText("This shelf is empty")).toBeVisible();
});

test("two times stand side by side", async ({ shop, visit }) => {
  const { category, opened } = await withPast(shop);
  const page = await visit(`${category.path}/compare?from=${opened}`, "Ada");
  const later = page.getByRole("list", { name: "Later order" });
  await shows(page.getByRole("list", { name: "Earlier order" }), "ABCD");
  await shows(later, "ADBC");
  await expect(page.getByText("1 moved, 0 added, 0 removed")).toBeVisible();
  await button(page, "Next difference").click();
  await expect(later.locator("[aria-current]")).toContainText("from 4");
});

test("a product's positions are charted", async ({ shop, visit }) => {
  const { category } = await withPast(shop);
  const page = await visit(category.path, "Ada");
  await card(page, "D").dblclick();
  await expect(page.getByText("It is hidden in this category.")).toBeVisible();
  const [chart, caption] = [
    page.getByRole("img", { name: "Position" }),
    page.locator("figcaption"),
  ];
  await chart.press("ArrowLeft");
  await expect(caption).toContainText(/Shown at 2.*Owner moved it/);
  await chart.press("ArrowLeft");
  await expect(caption).toContainText(/Shown at 4.*Owner added it/);
});

test("exposure is a chart and a table", async ({ shop, visit }) => {
  const { category } = await withPast(shop);
  const page = await visit(`${category.path}/exposure`, "Ada");
  await field(page, "Positions").selectOption("1");
  const chart = page.getByRole("region", { name: "Longest in the top 1" });
  await expect(chart.getByRole("listitem")).toHaveText([/^A\d+ (s|min)$/]);
  await expect(page.locator("tbody tr")).toHaveText([/\/AIn the top/]);
  await field(page, "A day in the period").fill("2020-01-01");
  await expect(page.getByText("Nothing was shown in this period")).toBeVisible();
});
