import type { Page } from "@playwright/test";
import {
  alerts,
  announces,
  board,
  button,
  card,
  field,
  press,
  shows,
  submit,
} from "./support/screen";
import { numbered } from "./support/shop";
import { expect, test } from "./support/test";

const selection = (page: Page) => page.getByRole("group", { name: "Selection" });

test("in a category of 900, a selection far from the screen is as it is now", async ({
  shop,
  visit,
}) => {
  const category = await shop.category(numbered(900));
  const [first, second, third] = numbered(3).map(category.sku);
  const page = await visit(category.path);
  await card(page, "Item 1").click();
  await card(page, "Item 3").click({ modifiers: ["Shift"] });
  await press(page, "Control+End");
  await card(page, "Item 900").waitFor();

  await category.change({ op: "move", products: [first], to: { position: 40 } });
  await shop.send("DELETE", `/products/${encodeURIComponent(second)}`);
  await expect(selection(page)).toContainText("2 selected");
  await button(page, "Hide").click();
  await button(page, "Unhide").click();
  await announces(page, "Unhid 2 products");

  await category.change({ op: "move", products: [third], to: { position: 20 } });
  await page.getByText("Owner moved Item 3").first().waitFor();
  await button(page, "To bottom").click();
  await expect.poll(async () => (await category.top()).slice(-2)).toEqual(["Item 3", "Item 1"]);
  await button(page, "To top").click();
  await announces(page, "to the top");
  await button(page, "Pin…").click();
  await expect(field(page, "First position")).toHaveValue("1");
  await button(page, "Cancel").click();

  await board(page).focus();
  await press(page, "Control+a");
  await expect(selection(page)).toContainText("899 selected");
  await button(page, "Hide").click();
  await button(page, "Unhide").click();
  await announces(page, "Unhid 899 products");
});

test("Add leaves out what a colleague has added, and names what the search hides", async ({
  shop,
  visit,
}) => {
  const [category, other] = [
    await shop.category("A"),
    await shop.category(["Jade cup", "Jade jug", "Jade pot"]),
  ];
  const page = await visit(category.path);
  await button(page, "Add products").click();
  await page.keyboard.type("jade");
  for (const name of ["Jade cup", "Jade jug"]) await page.getByRole("checkbox", { name }).check();
  await category.change({ op: "add", products: [other.sku("Jade cup")] });
  await field(page, "Find in the catalog").pressSequentially(" pot");
  await expect(page.getByRole("dialog")).toContainText(
    /Also chosen: Jade jug\..*left out: Jade cup/,
  );
  await submit(page);
  expect(await category.top()).toEqual(["A", "Jade cup", "Jade jug"]);
});

test("a neighbour that the search hides is not moved beside", async ({ shop, visit }) => {
  const category = await shop.category(["Hat", "Scarf", "Sock"]);
  const page = await visit(category.path);
  await card(page, "Hat").click();
  await press(page, "m");
  await button(page, "After a product").click();
  await page.getByRole("radio", { name: "Sock" }).check();
  await field(page, "Find its neighbour").pressSequentially("scarf");
  await expect(page.getByRole("radio")).toHaveCount(1);
  await button(page, "Move").click();
  await alerts(page, "Choose a product to go beside");
});

test("an open sheet follows its product's pin, removal and deletion", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const product = category.sku("A");
  await category.change({ op: "pin", product, position: 2 });
  const page = await visit(category.path);
  await card(page, "A").dblclick();
  const badges = page.locator(".product-summary .badge");
  await expect(badges).toHaveText(["Pinned at 2"]);
  await category.change({ op: "unpin", product }, { op: "hide", products: [product] });
  await expect(badges).toHaveText(["Hidden"]);
  await category.change({ op: "remove", products: [product] });
  await alerts(page, "no longer in this category");
  await shop.send("DELETE", `/products/${encodeURIComponent(product)}`);
  await alerts(page, "has been deleted");
  await expect(button(page, "Edit")).toBeHidden();
});

test("a double click acts once", async ({ shop, visit }) => {
  const category = await shop.category(["Twice A", "Twice B", "C", "D"]);
  for (const name of ["Twice A", "Twice B"])
    await shop.send("DELETE", `/products/${encodeURIComponent(category.sku(name))}`);
  const page = await visit("/catalog?show=deleted&find=twice");
  await button(page, "Bring back Twice A").click();
  await expect(button(page, "Bring back Twice A")).toBeHidden();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  await page.goto(category.path);
  await card(page, "D").click();
  await button(page, "Hide").dblclick();
  await card(page, "C").click();
  await press(page, "t");
  await announces(page, "Moved C");
  expect(await category.top()).toEqual(["C", "Twice A"]);
});

test("a drop on the header moves nothing", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const page = await visit(category.path);
  await card(page, "C").hover();
  await page.mouse.down();
  await page.getByRole("heading", { level: 1 }).hover();
  await page.getByText("stays where it is").waitFor();
  await page.mouse.up();
  await shows(page, "ABC");
});
