import { alerts, button, card, choose, field, link, press, submit } from "./support/screen";
import { expect, test } from "./support/test";

test("editing a product's name keeps the price and stock that a feed sent meanwhile", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("AB");
  const page = await visit(category.path);
  await card(page, "A").dblclick();
  await button(page, "Edit").click();
  await field(page, "Name").fill("Z");
  const products = [{ id: category.sku("A"), price: "7.50", in_stock: false }];
  await shop.send("PATCH", "/products", { products });
  await expect(field(page, "Price")).toHaveValue("7.50");
  await expect(field(page, "In stock")).not.toBeChecked();

  const sent = page.waitForRequest((request) => request.method() === "PUT");
  await button(page, "Save").click();
  expect((await sent).postDataJSON()).toEqual({ name: "Z" });
  await expect(page.getByRole("heading", { name: "Z", exact: true })).toBeVisible();
  await press(page, "Escape");
  await expect(card(page, "Z")).toContainText("€7.50");
});

test("two people in one form both hold, and see it when they edit the same field", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("A");
  const [maya, jonas] = [await visit(category.path), await visit(category.path, "Jonas")];
  for (const page of [maya, jonas]) await choose(page, "More for this category", "Settings");
  await field(maya, "Name").fill("Mittens");
  await field(jonas, "Name").fill("Muffs");
  await field(jonas, "Sold-out products").selectOption("hide");
  await submit(jonas);

  await alerts(maya, "changed this to “Muffs”");
  await expect(field(maya, "Name")).toHaveValue("Mittens");
  await button(maya, "Keep theirs").click();
  await expect(field(maya, "Name")).toHaveValue("Muffs");
  await field(maya, "Name").fill("Mittens");
  await submit(maya);
  expect(await shop.send("GET", category.path)).toMatchObject({
    name: "Mittens",
    sold_out: "hide",
  });
});

test("a price is read as people write it, and what is wrong is said plainly", async ({
  shop,
  visit,
}) => {
  const category = await shop.category(["Priced thing"]);
  const page = await visit("/catalog?find=Priced thing");
  await button(page, "Edit Priced thing").click();
  for (const [label, wrong, message, right] of [
    ["Name", "   ", "The name cannot be blank.", "Priced thing"],
    ["Price", "cheap", "“cheap” is not a price", "1"],
    ["Price", "1,250", "can be read in two ways", "12,50"],
    ["Currency", "E", /currency.*three-letter code/i, "eur"],
  ] as const) {
    await field(page, label).fill(wrong);
    await button(page, "Save").click();
    await alerts(page, message);
    await field(page, label).fill(right);
  }
  await submit(page);
  const path = `/products/${encodeURIComponent(category.sku("Priced thing"))}`;
  expect(await shop.send("GET", path)).toMatchObject({ price: "12.50", currency: "EUR" });
});

test("on a low screen, the open category, a form's buttons and its refusal are in view", async ({
  shop,
  visit,
}) => {
  for (const id of "abcdefghijz")
    await shop.send("PUT", `/categories/${id}`, { name: `Low ${id}` });
  const page = await visit("/categories/z", "Root", { viewport: { width: 1280, height: 600 } });
  await expect(link(page, "Low z 0")).toBeInViewport();
  await page.keyboard.press("Tab");
  await expect(link(page, "Skip to the page")).toBeFocused();

  await link(page, "Catalog").click();
  await button(page, "New product").click();
  await expect(button(page, "Save")).toBeInViewport({ ratio: 1 });
  await field(page, "SKU").fill("low");
  await field(page, "Name").fill("Low");
  await field(page, "Price").fill("abc");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert").filter({ hasText: "is not a price" })).toBeInViewport({
    ratio: 1,
  });
});

test("categories are told apart: namesakes by ID, and paths as a tree", async ({ shop, visit }) => {
  const names = ["Men", "Men/Tops/Jackets", "Men/Tops/Tees", "Women/Tops/Jackets"];
  for (const [nth, name] of names.entries()) {
    await shop.send("PUT", `/categories/path-${nth}`, { name: `Default Category/${name}` });
  }
  await shop.send("PUT", "/categories/gloves", { name: "Gloves" });
  const page = await visit("/categories/path-2");
  const sidebar = page.getByRole("navigation", { name: "Categories" });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Tees");
  await expect(link(sidebar, "Tees 0")).toHaveAttribute("aria-current", "page");
  await expect(link(sidebar, "Jackets 0")).toHaveCount(1);
  await button(sidebar, "Women").click();
  await expect(link(sidebar, "Jackets 0")).toHaveCount(2);
  await field(page, "Go to a category").fill("jackets tops");
  await expect(sidebar.getByRole("link")).toHaveText([/^Men › Tops › Jackets/, /^Women › Tops/]);

  await link(page, "Categories").click();
  await button(page, "New category").click();
  await field(page, "Name").fill("Gloves");
  await field(page, "ID").fill("gloves-kids");
  await submit(page);
  await field(page, "Go to a category").fill("gloves");
  await expect(sidebar.getByRole("link")).toHaveText([/Gloves \(gloves\)/, /\(gloves-kids\)/]);
});
