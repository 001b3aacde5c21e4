/** Nothing that someone typed, decided or deleted is overwritten or lost unasked. */

import {
  alerts,
  announces,
  button,
  card,
  field,
  link,
  press,
  shows,
  submit,
} from "./support/screen";
import { expect, test } from "./support/test";

const pathOf = (id: string) => `/products/${encodeURIComponent(id)}`;

test("the form edits variants, so a later feed keeps the edit", async ({ shop, visit }) => {
  const category = await shop.category("A");
  const variants = ["S", "M"].map((Size) => ({
    sku: `kept-${Size}`,
    price: "30",
    options: { Size },
  }));
  await shop.send("PUT", pathOf(category.sku("A")), { variants, tags: ["Shirts, long"] });
  const page = await visit(category.path);
  await card(page, "A").dblclick();
  await button(page, "Edit").click();
  await field(page, "Tags").pressSequentially("red, dark\nnew");
  await field(page.getByRole("group", { name: "kept-S" }), "In stock").uncheck();
  const price = field(page.getByRole("group", { name: "kept-M" }), "Price");
  await price.selectText();
  await price.pressSequentially("1.299\n");
  await alerts(page, "Write 1299 or 1.30");
  await price.selectText();
  await price.pressSequentially("1299\n");
  await announces(page, "Saved A");

  await shop.send("PATCH", "/variants", { variants: [{ sku: "kept-S", price: "31" }] });
  expect(await shop.send("GET", pathOf(category.sku("A")))).toMatchObject({
    price: "1299",
    tags: ["Shirts, long", "red, dark", "new"],
    variants: [
      { price: "31", in_stock: false },
      { price: "1299", in_stock: true },
    ],
  });
});

test("a new product, category or recipe does not take another's ID or name", async ({
  shop,
  visit,
}) => {
  const category = await shop.category(["Buried"]);
  await shop.send("DELETE", pathOf(category.sku("Buried")));
  await shop.send("DELETE", category.path);
  await shop.send("PUT", "/recipes/taken", { name: "Taken", rank: [{ by: "price" }] });

  const page = await visit("/catalog");
  await button(page, "New product").click();
  await press(page, ...category.sku("Buried"), "Tab", ..."Other", "Enter");
  await alerts(page, "The deleted product “Buried” has that SKU");
  await button(page, "Cancel").click();
  await link(page, "Categories").click();
  await button(page, "New category").click();
  await page.keyboard.type(`${category.id}\n`);
  await alerts(page, /The deleted category “Shelf \d+” has that ID/);
  await button(page, "Cancel").click();
  await link(page, "Recipes").click();
  await link(page, "New recipe").click();
  await field(page, "Name").pressSequentially("taken\n");
  await alerts(page, "There is a recipe called “taken” already");
});

test("hiding a selection keeps the end of a hide in it", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const until = "2099-01-01T00:00:00Z";
  await category.change({ op: "hide", products: [category.sku("A")], until });
  const page = await visit(category.path);
  await card(page, "A").click();
  await press(page, "Control+a", "h");
  await announces(page, "Hid B");
  const { items } = await shop.send("GET", `${category.path}/products`);
  expect(items).toMatchObject([{ hidden_until: until }, { hidden: true, hidden_until: null }]);
});

test("a block that was moved offline does not overwrite a colleague's move", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("ABCDE");
  const page = await visit(category.path);
  await card(page, "C").click();
  await page.context().setOffline(true);
  await press(page, "t");
  await card(page, "D").click({ modifiers: ["Control"] });
  await press(page, "b");
  await category.change({ op: "move", products: [category.sku("D")], to: { position: 2 } });
  await page.context().setOffline(false);
  await alerts(page, "Owner moved D");
  await shows(page, "CADBE");
});

test("Ctrl+Z takes back a deletion before the move that came first", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const page = await visit(category.path);
  await card(page, "C").click();
  await press(page, "t");
  await announces(page, "Moved C");
  await card(page, "A").dblclick();
  await button(page, "Delete…").click();
  await button(page, "Delete").click();
  await shows(page, "CB");
  await press(page, "Control+z");
  await shows(page, "CAB");
  await press(page, "Control+z");
  await shows(page, "ABC");
});

test("leaving the recipe editor asks, by a link or by Back", async ({ visit }) => {
  const page = await visit("/recipes");
  await link(page, "New recipe").click();
  await field(page, "Name").pressSequentially("Half done");
  await link(page, "Catalog").click();
  await button(page, "Keep editing").click();
  await page.evaluate(() => history.back());
  await button(page, "Keep editing").click();
  await expect(page).toHaveURL(/start=blank/);
  await expect(field(page, "Name")).toHaveValue("Half done");
  await link(page, "Catalog").click();
  await button(page, "Discard").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Catalog");
});

test("a click beside a product's form asks, and so does Escape", async ({ shop, visit }) => {
  const category = await shop.category("A");
  const page = await visit(category.path);
  await card(page, "A").dblclick();
  await button(page, "Edit").click();
  await field(page, "Name").press("End");
  await page.keyboard.type("norak");
  await page.mouse.click(400, 400);
  await button(page, "Keep editing").click();
  await press(page, "Escape", "Escape", "Escape", "Escape");
  await expect(page.getByRole("dialog")).toHaveCount(1);
  await expect(field(page, "Name")).toHaveValue("Anorak");
  await press(page, "Escape");
  await button(page, "Discard").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
});

test("a look at what shoppers see keeps the filter", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const page = await visit(`${category.path}?where={"field":"name","is":"B"}`);
  await button(page, "As shoppers see it").click();
  await shows(page, "AB");
  await button(page, "Arranged").click();
  await shows(page, "B");
  await button(page, "All that match…").click();
  await submit(page);
  await category.serves("BA");
});
