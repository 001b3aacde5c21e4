import {
  announces,
  board,
  button,
  card,
  dragOver,
  drag,
  field,
  pauseWrites,
  startDrag,
  shows,
} from "./support/screen";
import { numbered } from "./support/shop";
import { expect, test } from "./support/test";

test("a drag lands at once, is saved by neighbour, and reaches the storefront", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("ABCDE");
  const page = await visit(category.path);
  const release = await pauseWrites(page);
  const sent = page.waitForRequest("**/changes");
  await field(page, "Reason").fill("Selling well");
  await drag(page, "D", "before", "B");
  await shows(page, "ADBCE");
  await category.serves("ABCDE");
  expect((await sent).postDataJSON().ops[0].to).toEqual({ before: category.sku("B") });

  release();
  await announces(page, "Moved D before B, to position 2");
  await category.serves("ADBCE");
  expect((await category.history())[0]).toMatchObject({ actor: "Maya", reason: "Selling well" });
});

test("a selection is dragged as one block, in the list too", async ({ shop, visit }) => {
  const category = await shop.category("ABCDEF");
  const page = await visit(category.path);
  await button(page, "List").click();
  await card(page, "D").click();
  await card(page, "A").click({ modifiers: ["ControlOrMeta"] });
  await card(page, "B").click({ modifiers: ["ControlOrMeta"] });
  await drag(page, "B", "after", "E");
  await category.serves("CEABDF");
  await shows(page, "CEABDF");
});

test("a drag under a filter leaves the products out of sight in place", async ({ shop, visit }) => {
  const category = await shop.category(["A wool", "B", "C", "D wool", "E wool"]);
  const page = await visit(category.path);
  await field(page, "Find a name or SKU").fill("wool");
  await expect(page.locator(".card-position")).toHaveText(["1", "4", "5"]);
  await drag(page, "E wool", "before", "D wool");
  await expect.poll(() => category.top()).toEqual(["A wool", "B", "C", "E wool", "D wool"]);
  await expect(page.locator(".card-name")).toHaveText(["A wool", "E wool", "D wool"]);
});

test("a drag scrolls the shelf past what was loaded", async ({ shop, visit }) => {
  const category = await shop.category(numbered(400));
  const page = await visit(category.path);
  await startDrag(page, "Item 2");
  await page.mouse.move(700, 848, { steps: 3 });
  await expect(card(page, "Item 400")).toBeInViewport({ ratio: 1, timeout: 90_000 });
  await dragOver(page, "after", "Item 400");
  await page.mouse.up();
  await expect.poll(async () => (await category.top()).slice(-2)).toEqual(["Item 400", "Item 2"]);
});

test("Escape, or a drop on itself, changes nothing", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const page = await visit(category.path);
  await startDrag(page, "C");
  await dragOver(page, "before", "A");
  await page.keyboard.press("Escape");
  await page.mouse.up();
  await drag(page, "B", "after", "B");
  await drag(page, "A", "after", "B");
  await category.serves("BAC");
  expect((await category.history())[0].version).toBe(3);
});

test("a finger drags a card by its position", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const page = await visit(category.path, "Maya", { hasTouch: true });
  await shows(board(page), "ABC");
  const corner = async (name: string) => {
    const { x, y } = (await card(page, name).boundingBox())!;
    return [{ x: x + 20, y: y + 20 }];
  };
  const screen = await page.context().newCDPSession(page);
  await screen.send("Input.dispatchTouchEvent", {
    type: "touchStart",
    touchPoints: await corner("C"),
  });
  await screen.send("Input.dispatchTouchEvent", {
    type: "touchMove",
    touchPoints: await corner("A"),
  });
  await expect(page.locator(".drag-preview")).toContainText("before A");
  await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await category.serves("CAB");
});
