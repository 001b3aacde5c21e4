import {
  announces,
  board,
  button,
  card,
  field,
  hasNoAlert,
  pauseWrites,
  link,
  press,
  shows,
} from "./support/screen";
import { numbered } from "./support/shop";
import { expect, test } from "./support/test";

test("products are moved, swapped, hidden, pinned and removed by keys alone", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("ABCDE");
  const page = await visit(category.path);
  await shows(page, "ABCDE");
  await press(page, "/", "Enter", "ArrowRight", "Alt+ArrowRight");
  await announces(page, "Moved B after C, to position 3");
  await category.serves("ACBDE");

  await press(page, "End", "Shift+ArrowLeft", "t");
  await announces(page, "Moved 2 products to the top");
  await category.serves("DEACB");
  await press(page, "Home", "b");
  await category.serves("EACBD");
  await press(page, "Home", "Control+End", "Space", "s");
  await category.serves("DACBE");
  await press(page, "Home", "h");
  await category.serves("ACBE");
  await expect(card(page, "D")).toContainText("Hidden");

  await press(page, "End", "p", "1", "Enter");
  await announces(page, "Pinned E at 1");
  await category.serves("EACB");
  await expect(board(page)).toBeFocused();
  await press(page, "ArrowLeft", "Delete");
  await category.serves("EAC");
});

test("product 650 of 1,000 is found and sent to position 2", async ({ shop, visit }) => {
  const names = numbered(1000);
  const category = await shop.category(names);
  const page = await visit(category.path);
  await card(page, "Item 1").waitFor();
  await press(page, "/");
  await page.keyboard.type(category.sku("Item 650"));
  await press(page, "Enter");
  await expect(card(page, "Item 650")).toHaveAttribute("aria-selected", "true");
  await press(page, "m", "2", "Enter");
  await announces(page, "Moved Item 650 to position 2");
  expect(await category.top()).toEqual(names.toSpliced(649, 1).toSpliced(1, 0, "Item 650"));
});

test("a long category keeps few cards in the page, to its end", async ({ shop, visit }) => {
  const category = await shop.category(numbered(3000));
  const page = await visit(category.path);
  await card(page, "Item 1").click();
  await press(page, "End");
  await expect(card(page, "Item 3000")).toHaveAttribute("aria-selected", "true");
  await expect(card(page, "Item 3000")).toBeInViewport();
  expect(await page.locator(".card").count()).toBeLessThan(200);
});

test("quick moves of one product do not conflict with each other", async ({ shop, visit }) => {
  const category = await shop.category("ABCDE");
  const page = await visit(category.path);
  const release = await pauseWrites(page);
  await card(page, "A").click();
  await press(page, "Alt+ArrowRight", "Alt+ArrowRight", "Alt+ArrowRight");
  await shows(page, "BCDAE");
  release();
  await category.serves("BCDAE");
  await hasNoAlert(page);
});

test("undo and redo work by key and by button, also after a detour", async ({ shop, visit }) => {
  const category = await shop.category("ABCD");
  const page = await visit(category.path);
  await expect(button(page, "Undo")).toBeDisabled();
  await card(page, "C").click();
  await press(page, "t", "b");
  await category.serves("ABDC");

  await press(page, "ControlOrMeta+z");
  await announces(page, "Undone: Moved C to the bottom");
  await category.serves("CABD");
  await link(page.getByRole("main"), "History").click();
  await link(page, "Products").click();
  await button(page, "Undo").click();
  await shows(page, "ABCD");
  await category.serves("ABCD");

  await press(page, "ControlOrMeta+Shift+z");
  await category.serves("CABD");
  await button(page, "Redo").click();
  await category.serves("ABDC");
  await expect(button(page, "Redo")).toBeDisabled();
});

test("keys typed into a field are text", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const page = await visit(category.path);
  await card(page, "B").click();
  await field(page, "Reason").pressSequentially("bath");
  await button(page, "To top").click();
  await category.serves("BAC");
  expect((await category.history())[0]).toMatchObject({ version: 3, reason: "bath" });
});
