import { readFile } from "node:fs/promises";
import { dateIn, typeDate } from "./support/input";
import {
  alerts,
  button,
  card,
  drag,
  field,
  hasNoAlert,
  link,
  press,
  shows,
  submit,
  suggests,
} from "./support/screen";
import { numbered, type Shop } from "./support/shop";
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
  await hasNoAlert(page);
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
    /saved 4 products/,
    /created/,
  ]);
  await field(page, "Product").fill(category.sku("D"));
  await expect(changes.nth(2)).toContainText("added D at 4");
  await field(page, "Action").selectOption("move");
  await expect(changes).toHaveText([/moved D/]);

  const download = page.waitForEvent("download");
  await button(page, "Download CSV").click();
  const lines = (await readFile(await (await download).path(), "utf8")).trim().split("\n");
  expect(lines).toHaveLength(2);
  expect(lines[1]).toContain(`move,${category.sku("D")},D,4,2`);

  await page.route(/format=csv/, (route) => route.abort());
  await button(page, "Download CSV").click();
  await alerts(page, "The download failed");

  await field(page, "Who").fill("Nobody");
  await expect(page.getByText("No changes found")).toBeVisible();
});

test("history suggests names, and pages by change", async ({ shop, visit, request }) => {
  const category = await shop.category([...numbered(2499), "Copper Kettle"]);
  const { token } = await shop.send("POST", "/tokens", { name: "Feed", role: "merchandiser" });
  const headers = { Authorization: `Bearer ${token}` };
  await request.put("/v1/categories/fed", { headers, data: { name: "Fed" } });
  const page = await visit(`${category.path}/history`, "Ada");
  const changes = page.locator(".change");
  await expect(changes).toHaveText([/Show 200 of 2,497 more/, /saved 2,500 products/, /created/]);
  await button(page, /2,497 more/).click();
  await expect(changes.first().locator("p")).toHaveCount(203);
  await expect(button(page, "Show 200 of 2,297 more")).toBeVisible();

  await field(page, "Product").fill("kettle");
  await suggests(field(page, "Product"), ["Copper Kettle"]);
  await suggests(field(page, "Who"), ["Feed", "Owner"]);
  await field(page, "Who").fill("own");
  await suggests(field(page, "Who"), ["Owner"]);
  await field(page, "Who").fill("owner");
  await expect(changes).toHaveText([/Owner added Copper Kettle at 2,500/, /Copper Kettle \(new\)/]);

  await page.goto(`${category.path}?version=2`);
  await card(page, "Item 1").click();
  await press(page, "End");
  await card(page, "Copper Kettle").waitFor();
  await category.change({ op: "swap", a: category.sku("Item 1"), b: category.sku("Item 2499") });
  await button(page, "Next change").click();
  await expect(page.locator(".card-name").nth(-2)).toHaveText("Item 1");
});

test("a category is shown as it was", async ({ shop, visit }) => {
  const { category, opened } = await withPast(shop);
  const page = await visit(`${category.path}?at=${opened}`, "Ada");
  await shows(page, "ABCD");
  await link(page, "Back to now").click();
  await button(page, "As shoppers see it").click();
  await shows(page, "ABC");

  await link(page.getByRole("main"), "History").click();
  const listed = await page.locator(".change time").first().textContent();
  await link(page, "Version 4").click();
  await shows(page, "ABC");
  await expect(dateIn(page, "As it was")).not.toHaveValue("");
  const second = await dateIn(page, "As it was").inputValue();
  expect(new Date(second).toLocaleTimeString("en-US").replace(/\s/, " ")).toBe(
    listed!.replace(/\s/, " "),
  );
  await button(page, "Arranged").click();
  await button(page, "Previous change").click();
  await expect(page.getByText("After Owner moved D from 4 to 2")).toBeVisible();
  await expect(button(page, "Arranged")).toHaveAttribute("aria-pressed", "true");
  await button(page, "Previous change").click();
  await shows(page, "ABCD");

  await button(page, "As it was…").click();
  await typeDate(page, "Time", second);
  await submit(page);
  await expect(page.getByText("After Owner hid D")).toBeVisible();
  await shows(page, "ABC");

  await button(page, "As it was…").click();
  await typeDate(page, "Time", "2020-01-01T09:00");
  await submit(page);
  await expect(page).toHaveURL(/at=2020-01-01T00%3A00%3A00/);
  await expect(page.getByText("It had not been created yet")).toBeVisible();
});

test("a product in the past has that time's stock, name and price", async ({ shop, visit }) => {
  const { category } = await withPast(shop);
  const products = [{ id: category.sku("D"), name: "Z", price: "5", in_stock: false }];
  await shop.send("PATCH", "/products", { products });
  const page = await visit(`${category.path}?version=3`);
  await card(page, "D").dblclick();
  const sheet = page.getByRole("dialog", { name: "D", exact: true });
  await expect(sheet.locator("figcaption")).toContainText(/Shown at 2.*Owner moved it/);
  await expect(sheet.getByText("Then", { exact: true })).toBeVisible();
  await expect(sheet.locator(".product-summary")).toContainText("€19,997.00");
  await expect(sheet.locator(".product-summary")).not.toContainText(/Sold out|Edit/);
});

test("history's link to a deleted category leads to its past", async ({ shop, visit }) => {
  const { category } = await withPast(shop);
  await shop.send("DELETE", category.path);
  const page = await visit("/history", "Ada");
  await page.locator(`.change a[href="${category.path}"]`).first().click();
  await shows(page, "ABC");
  await button(page, "Previous change").click();
  await shows(page, "ADBC");
  await page.goto(`${category.path}/compare?from=3`);
  await expect(page.getByText("4 gone")).toBeVisible();
  await expect(page.getByText("It had no products then")).toBeVisible();
});

test("two times stand side by side", async ({ shop, visit }) => {
  const { category, opened } = await withPast(shop);
  const page = await visit(`${category.path}/compare?from=${opened}`, "Ada");
  const later = page.getByRole("list", { name: "Later order" });
  await shows(page.getByRole("list", { name: "Earlier order" }), "ABCD");
  await shows(later, "ABC");
  await expect(page.getByText("1 gone", { exact: true })).toBeVisible();

  await category.change({ op: "pin", product: category.sku("C"), position: 1 });
  await shop.send("PATCH", "/products", { products: [{ id: category.sku("A"), in_stock: false }] });
  await shows(later, "CAB");
  await expect(page.getByText("1 moved, 1 gone, 1 with other stock or details")).toBeVisible();
  await button(page, "Later: previous change").click();
  await expect(page.getByText("1 moved, 1 gone", { exact: true })).toBeVisible();

  await button(page, "Arranged").click();
  await shows(later, "ADBC");
  await expect(page.getByText("1 moved", { exact: true })).toBeVisible();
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
  const products = [{ id: category.sku("A"), attributes: { maker: "Acme" } }];
  await shop.send("PATCH", "/products", { products });
  await field(page, "Sum by").selectOption("Maker");
  await expect(page.locator("tbody strong")).toHaveCount(2);
  const download = page.waitForEvent("download");
  await button(page, "Download CSV").click();
  expect(await readFile(await (await download).path(), "utf8")).toMatch(/\nAcme,,[\d.]+,true/);
  await typeDate(page, "A day in the period", "2020-01-01");
  await expect(page.getByText("Nothing was shown in this period")).toBeVisible();
});
