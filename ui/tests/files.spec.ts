import { writeFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { alerts, button, choose, field, hasNoAlert, link, shows } from "./support/screen";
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
  await alerts(page, "cannot tell what each column is");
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
  await alerts(page, "line 3");
  await expect(button(page, "Confirm import")).toBeDisabled();
});

test("a file's errors and notes come without advice for the command line", async ({ visit }) => {
  const page = await visit("/import");
  await offer(page, "sku,name,price,Mood\nflagless,Hat,1.299,calm\n");
  await alerts(page, /line 2, column “price”: the mark in .* thousands; choose the decimal mark$/);
  await field(page, "Decimal mark").selectOption("comma");
  await expect(page.getByText("Columns not read")).toHaveText(/"Mood"\.$/);
});

test("two prices for one SKU come with their cure", async ({ visit }) => {
  const page = await visit("/import");
  await offer(page, "sku,name,price\ntwice,Hat,5\ntwice,Hat,4\n");
  await alerts(page, "or say that such rows are variants");
  await page.locator(".cures").getByLabel("are variants").check();
  await expect(button(page, "Confirm import")).toBeEnabled();
});

test("a stale sheet says who has moved what, and can overwrite it", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const page = await visit("/import");
  const { version } = await shop.send("GET", `/categories/${category.id}`);
  const ops = [{ op: "move", products: [category.sku("B")], to: "top" }];
  await shop.send("POST", `/categories/${category.id}/changes`, { ops });
  const rows = [..."CAB"].map(
    (one, nth) => `${nth + 1},${category.sku(one)},${category.id},${version}`,
  );
  await offer(page, ["position,id,category_id,category_version", ...rows].join("\n"));
  await alerts(page, /moved B at .*, after this sheet was exported. Export it again/);
  await page.locator(".cures").getByLabel("Overwrite later moves").check();
  await button(page, "Confirm import").click();
  await category.serves("CAB");
});

test("suggested columns take one click, and are remembered", async ({ shop, visit }) => {
  const page = await visit("/import");
  const file = (price: number) =>
    `sku,handle,name,retail_price,active_online\nf1,fizz,Fizz,${price},0\nf6,fizz,Fizz,15,0\n`;
  await offer(page, file(3));
  await alerts(page, /"retail_price" is not read, but looks like the price[^-]*$/);
  await expect(field(page, "Price")).toHaveValue("retail_price");
  await button(page, "Use these columns").click();
  await button(page, "Confirm import").click();
  await alerts(page, "1 new product");
  expect(await shop.send("GET", "/products/fizz")).toMatchObject({ price: "3", published: false });

  await page.reload();
  await offer(page, file(4));
  await expect(button(page, "Confirm import")).toBeEnabled();
  await hasNoAlert(page);
  await button(page, "Forget them").click();
  await expect(button(page, "Use these columns")).toBeVisible();

  // Correcting one suggestion keeps the others.
  await field(page, "Price").selectOption("");
  await hasNoAlert(page);
  await expect(field(page, "Published")).toHaveValue("active_online");
});

test("a sheet fills any number of options and attributes", async ({ shop, visit }) => {
  const page = await visit("/import");
  await offer(
    page,
    "id,name,Fit,Cloth,Margin,Season\nsuit,Suit,Slim,Wool,40,Winter\nsuit,Suit,Wide,Silk,,\n",
  );
  await page.getByLabel("are variants").check();
  const boxes = {
    Option: "Fit",
    "Option 2": "Cloth",
    Attribute: "Margin",
    "Attribute 2": "Season",
  };
  for (const [label, header] of Object.entries(boxes))
    await field(page, label).selectOption(header);
  await button(page, "Confirm import").click();
  await alerts(page, "1 new product");
  expect(await shop.send("GET", "/products/suit")).toMatchObject({
    attributes: { margin: "40", season: "Winter" },
    variants: [
      { options: { Fit: "Slim", Cloth: "Wool" } },
      { options: { Fit: "Wide", Cloth: "Silk" } },
    ],
  });
});

test("a file of orders is counted as sales, once", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const orders = [
    "Name,Financial Status,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku",
    `#1001,pending,1/5/2025 10:00,2,Old name,10.00,${category.sku("A")}`,
    "#1001,,1/5/2025 10:00,1,Gift wrap,2.00,",
  ].join("\n");
  const page = await visit("/import");
  await offer(page, orders);
  await alerts(page, "may have the day or the month first");
  await page.locator(".cures select").selectOption("day");
  await expect(page.getByText("This adds 2 to sales and 20 to revenue, on May 1")).toBeVisible();
  await expect(page.getByText("taken to be in Asia/Tokyo")).toBeVisible();
  await expect(page.locator(".sample li")).toHaveText(["Gift wrapline 3"]);
  await expect(page.getByRole("heading", { name: "Options" })).toBeHidden();
  await button(page, "Confirm import").click();
  await button(page, "Import another").click();

  await offer(page, orders.replaceAll("1/5/2025", "2025-05-01"));
  await expect(page.getByText("This file adds no sales.")).toBeVisible();
  await expect(button(page, "Confirm import")).toBeDisabled();
  await button(page, "Cancel").click();
  await offer(page, "Name,Id,Lineitem quantity,Lineitem sku\n#1001,5,1,mug\n");
  await alerts(page, "lists orders, but Endcap cannot count it");
  await page.goto(`${category.path}/leaders?period=all`);
  await expect(page.getByRole("region", { name: "Sales" }).getByRole("listitem")).toHaveText("A2");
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

test("each box shows its column, even while the file is refused", async ({ shop, visit }) => {
  const category = await shop.category("A");
  const page = await visit("/import");
  await offer(page, `SKU,Name,Position,Status\n${category.sku("A")},A,1,draft\n`);
  await expect(page.getByRole("alert")).toBeVisible();
  for (const [label, header] of [
    ["Name", "Name"],
    ["Position", "Position"],
    ["Published", "Status"],
  ] as const) {
    await expect(field(page, label)).toHaveValue(header);
  }
});

test("new products are shown as they will be sold", async ({ shop, visit }) => {
  const category = await shop.category("A");
  const page = await visit(`/import?category=${category.id}`);
  await offer(page, `id,name,price,stock,status\n${category.sku("N")},Newcomer,12.50,0,draft\n`);
  const row = page.getByRole("listitem").filter({ hasText: "Newcomer" }).first();
  await expect(row).toContainText(/Sold out.*Unpublished.*12\.50/);
});

test("a confirmation whose answer is lost still ends in that answer", async ({ shop, visit }) => {
  const category = await shop.category("A");
  const page = await visit(`/import?category=${category.id}`);
  await offer(page, `id,name\n${category.sku("N")},N\n`);
  await page.route(
    (url) => url.searchParams.get("dry_run") === "false",
    async (route) => {
      await route.fetch();
      await route.abort();
    },
    { times: 1 },
  );
  await button(page, "Confirm import").click();
  await alerts(page, "1 placed");
  await button(page, "Undo…").click();
  await page.getByRole("dialog").getByRole("button", { name: "Undo" }).click();
  await category.serves("A");
});

test("a file that was saved again, or is a picture, is named as that", async ({ visit }, info) => {
  const [page, path] = [await visit("/import"), info.outputPath("range.csv")];
  await writeFile(path, "id,name\nresaved,First\n");
  await page.getByLabel("Drop a file here").setInputFiles(path);
  await expect(button(page, "Confirm import")).toBeEnabled();
  await writeFile(path, "id,name\nresaved,The second\n");
  await button(page, "Confirm import").click();
  await alerts(page, "saved again");

  await button(page, "Cancel").click();
  const picture = { name: "a.png", mimeType: "image/png", buffer: await page.screenshot() };
  await page.getByLabel("Drop a file here").setInputFiles(picture);
  await alerts(page, "The file is a picture");
});

test("a whole catalog lists what would go, and asks if that is much", async ({ shop, visit }) => {
  const category = await shop.category("A");
  const rows = (names: string) =>
    `id,name,category\n${[...names].map((one) => `${category.sku(one)},${one},Whole\n`).join("")}`;
  await shop.send("POST", "/imports", rows("BCD"));
  const page = await visit("/import");
  await offer(page, rows("B"));
  await page.getByLabel("The file is the whole catalog").check();
  await expect(page.getByText("To be unpublished")).toBeVisible();
  await expect(page.getByText("To leave a category")).toBeVisible();
  await expect(button(page, "Confirm import")).toBeDisabled();
  await page.getByLabel("Yes, take them away").check();
  await button(page, "Confirm import").click();
  await alerts(page, "unpublished");
  expect((await shop.send("GET", "/categories/whole/top")).total).toBe(1);
  await category.serves("");
});
