import { paste } from "./support/input";
import { alerts, button, card, choose, field, link, press, shows, submit } from "./support/screen";
import { expect, test } from "./support/test";

test("a category is created, filled from the catalog and set up", async ({ shop, visit }) => {
  const stock = await shop.category(["Quartz lamp", "Quartz vase", "Quartz bowl"]);
  await shop.send("PATCH", "/products", {
    products: [{ id: stock.sku("Quartz vase"), in_stock: false }],
  });
  const page = await visit("/");
  await button(page, "New category").click();
  await field(page, "Name").fill("साड़ी 2");
  await expect(field(page, "ID")).toHaveValue("साड़ी-2");
  await field(page, "Name").fill("Été & soleil");
  await submit(page);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Été & soleil");

  await button(page, "Choose from the catalog").click();
  await field(page, "Find in the catalog").fill("quartz");
  await page.getByRole("checkbox", { name: "Quartz vase" }).check();
  await page.getByRole("checkbox", { name: "Quartz lamp" }).check();
  await submit(page);
  await expect(page.locator(".card-name")).toHaveText(["Quartz vase", "Quartz lamp"]);
  await expect(card(page, "Quartz vase")).toContainText("Sold out");

  await button(page, "Add products").click();
  await field(page, "Find in the catalog").fill("quartz");
  await expect(page.locator(".choices label")).toHaveText([/Quartz bowl/]);
  await button(page, "Cancel").click();

  await choose(page, "More for this category", "Settings");
  await field(page, "Sold-out products").selectOption("sink");
  await submit(page);
  await button(page, "As shoppers see it").click();
  await expect(page.locator(".card-name")).toHaveText(["Quartz lamp", "Quartz vase"]);

  await link(page, "Categories").click();
  await button(page, "New category").click();
  await field(page, "Name").fill("été soleil");
  await button(page, "Create").click();
  await alerts(page, "“Été & soleil” has that ID");
});

test("a pasted list shows each line's fate, and its good lines apply", async ({ shop, visit }) => {
  const [category, other] = [await shop.category("ABCDE"), await shop.category("X")];
  const variants = [{ sku: "small-b" }, { sku: "large-b" }];
  await shop.send("PATCH", "/products", { products: [{ id: category.sku("B"), variants }] });
  const page = await visit(category.path);
  await choose(page, "More for this order", "Paste SKUs");
  const [e, c] = [category.sku("E"), category.sku("C")];
  const skus = ["SKU", e, "typo", c.toLowerCase(), other.sku("X"), ` "${e}"`, "large-b"];
  await paste(field(page, "SKUs"), skus.map((sku, nth) => `${nth || "Rank"}\t${sku}\r\n`).join(""));
  await expect(page.getByRole("list", { name: "Lines" }).getByRole("listitem")).toHaveText([
    /^2typo.*Not in the catalog/,
    /^4.*Not in this category/,
    /^5.*Repeated/,
    /^1.*EApplies/,
    /^3.*CApplies/,
    /^6large-b.* BApplies/,
  ]);
  await category.serves("ABCDE");
  await submit(page);
  await category.serves("ECBAD");

  await choose(page, "More for this order", "Paste SKUs");
  await paste(field(page, "SKUs"), `${e}, ${other.sku("X")},`);
  await field(page, "What to do").selectOption("add");
  await expect(page.getByText("1 of 2 lines will apply")).toBeVisible();
  await submit(page);
  await category.serves("ECBADX");
});

test("an order is sorted by what a recipe can rank by", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  await shop.send("PATCH", "/products", {
    products: [{ id: category.sku("B"), compare_at_price: "40000" }],
  });
  await category.signal("sales", { C: 3 });
  const page = await visit(category.path);
  await choose(page, "More for this order", "Sort");
  await field(page, "By").selectOption("Discount");
  await submit(page);
  await category.serves("BAC");

  await choose(page, "More for this order", "Sort");
  await field(page, "By").selectOption("metric:sales");
  await field(page, "Period").selectOption("Last 30 days");
  await submit(page);
  await category.serves("CBA");
});

test("an order is sorted, copied, and a product put beside another", async ({ shop, visit }) => {
  const [category, other] = [await shop.category("ABCD"), await shop.category("")];
  await shop.send("PUT", other.path, { name: "Model" });
  await other.change({ op: "add", products: ["B", "D"].map(category.sku) });
  const page = await visit(category.path);
  await choose(page, "More for this order", "Sort");
  await submit(page);
  await category.serves("DCBA");

  await choose(page, "More for this order", "Copy an order");
  await field(page, "Find a category").fill("Model");
  await page.getByRole("radio", { name: "Model" }).check();
  await submit(page);
  await shows(page, "BDCA");

  await card(page, "B").click();
  await button(page, "Move…").click();
  await button(page, "After a product").click();
  await page.getByRole("radio", { name: category.sku("C") }).check();
  await submit(page);
  await category.serves("DCBA");
});

test("product text stays text, and only a web address is a link", async ({ shop, visit }) => {
  const name = "<img src=x onerror=alert(1)>";
  const category = await shop.category([name, "B"]);
  const products = [{ id: category.sku("B"), url: "https://shop.example/b" }];
  await shop.send("PATCH", "/products", { products });
  const page = await visit(category.path);
  await card(page, "B").dblclick();
  await expect(link(page, "Open in the shop")).toHaveAttribute("href", products[0].url);
  await press(page, "Escape");

  // The API refuses such an address; the page must not count on that.
  await page.route("**/v1/products/*", async (route) => {
    const product = await (await route.fetch()).json();
    await route.fulfill({ json: { ...product, url: "javascript:alert(1)" } });
  });
  await card(page, name).dblclick();
  await expect(button(page, "Edit")).toBeVisible();
  await expect(page.getByRole("heading", { name })).toBeVisible();
  await expect(link(page, "Open in the shop")).toBeHidden();
});
