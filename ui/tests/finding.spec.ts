import {
  alerts,
  announces,
  button,
  card,
  field,
  pauseRequests,
  press,
  shows,
  submit,
} from "./support/screen";
import { numbered } from "./support/shop";
import { expect, test } from "./support/test";

test("keys typed at once after Enter in Find act on the match", async ({ shop, visit }) => {
  const category = await shop.category(["Hat", "Scarf", "Mitten", "Sock"]);
  const page = await visit(category.path);
  await card(page, "Hat").waitFor();
  const release = await pauseRequests(page, /q=sock/);
  await press(page, "/", ..."sock", "Enter", "m", "2", "Enter");
  release();
  await announces(page, "Moved Sock to position 2");
  await expect(field(page, "Find a name or SKU")).toHaveValue("sock");

  await field(page, "Find a name or SKU").fill("nothing");
  await press(page, "Enter", "h");
  await expect(page.getByText("No product matches")).toBeVisible();
  expect(await category.top()).toEqual(["Hat", "Sock", "Scarf", "Mitten"]);
});

test("a product that the search leaves out is not acted on without a word", async ({
  shop,
  visit,
}) => {
  const category = await shop.category(["Hat", "Scarf"]);
  const page = await visit(category.path);
  await card(page, "Hat").click();
  await field(page, "Find a name or SKU").fill("scarf");
  await expect(page.getByRole("group", { name: "Selection" })).toContainText("1 out of sight");
  await button(page, "Hide").click();
  await expect(page.getByRole("dialog")).toContainText(/out of sight.*Hat/);
  await button(page, "Cancel").click();
  expect(await category.top()).toEqual(["Hat", "Scarf"]);

  await button(page, "Move…").click();
  await button(page.getByRole("dialog"), "Move…").click();
  await field(page, "Position").fill("2");
  await submit(page);
  expect(await category.top()).toEqual(["Scarf", "Hat"]);
});

test("clearing a search keeps the selection in view", async ({ shop, visit }) => {
  const category = await shop.category(numbered(900));
  const page = await visit(category.path);
  await field(page, "Find a name or SKU").fill("Item 777");
  await card(page, "Item 777").click();
  await field(page, "Find a name or SKU").clear();
  await expect(card(page, "Item 776")).toBeAttached();
  await expect(card(page, "Item 777")).toBeInViewport();
});

test("Enter in a dialog's search box submits nothing", async ({ shop, visit }) => {
  await shop.category(["Onyx cup", "Onyx jug"]);
  const page = await visit((await shop.category("A")).path);
  await button(page, "Add products").click();
  await field(page, "Find in the catalog").fill("onyx cup");
  await page.getByRole("checkbox", { name: "Onyx cup" }).check();
  await field(page, "Find in the catalog").fill("onyx jug");
  await press(page, "Enter");
  await page.getByRole("checkbox", { name: "Onyx jug" }).check();
  await submit(page);
  await announces(page, "Added 2 products");
});

test("after a conflict has been told, the same move goes through", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const page = await visit(category.path);
  await card(page, "A").click();
  await press(page, "m", "2");
  await category.change({ op: "move", products: [category.sku("A")], to: "bottom" });
  await shows(page, "BCA");
  await press(page, "Enter");
  await alerts(page, "Owner moved A");
  await submit(page);
  await category.serves("BAC");
});

test("Enter takes the exact SKU, and words match in any sequence", async ({ shop, visit }) => {
  const category = await shop.category(["SKU-124", "SKU-120", "SKU-12", "Glove by Burton"]);
  const page = await visit(category.path);
  await field(page, "Find a name or SKU").fill(category.sku("SKU-12"));
  await press(page, "Enter", "t");
  await announces(page, "Moved SKU-12 to the top");
  await field(page, "Find a name or SKU").fill("burton glove");
  await expect(page.locator(".card-id")).toHaveText([category.sku("Glove by Burton")]);
});
