import {
  alerts,
  announces,
  board,
  button,
  card,
  dragOver,
  drag,
  hasNoAlert,
  startDrag,
  press,
  shows,
} from "./support/screen";
import { numbered } from "./support/shop";
import { expect, test } from "./support/test";

test("a colleague's change appears with their name, and a drag goes on", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("ABCDE");
  const [maya, jonas] = [await visit(category.path), await visit(category.path, "Jonas")];
  await card(maya, "B").click();
  await startDrag(maya, "B");
  await dragOver(maya, "after", "C");

  await drag(jonas, "E", "before", "A");
  await expect(card(maya, "E")).toContainText("Jonas");
  await expect(maya.getByRole("status", { name: "Colleagues" })).toContainText(
    "Jonas moved E from 5 to 1",
  );
  await shows(maya, "EABCD");
  await expect(card(maya, "B")).toHaveAttribute("aria-selected", "true");

  await dragOver(maya, "after", "D");
  await maya.mouse.up();
  await category.serves("EACDB");
  await shows(jonas, "EACDB");
});

test("a colleague's change leaves the scroll where it is", async ({ shop, visit }) => {
  const category = await shop.category(numbered(500));
  const page = await visit(category.path);
  await card(page, "Item 1").waitFor();
  await board(page).evaluate((element) => element.scrollTo(0, 9000));
  const first = page.locator(".card-name").first();
  const name = await expect(first)
    .toHaveText(/Item 2\d\d/)
    .then(() => first.innerText());
  await category.change({ op: "move", products: [category.sku("Item 500")], to: "top" });
  await expect(first).not.toHaveText(name);
  expect(await board(page).evaluate((element) => element.scrollTop)).toBe(9000);
});

test("a real conflict goes back, and says who moved the product", async ({ shop, visit }) => {
  const category = await shop.category("ABCDE");
  const [maya, jonas] = [await visit(category.path), await visit(category.path, "Jonas")];
  await startDrag(maya, "C");
  await drag(jonas, "C", "before", "A");
  await shows(maya, "CABDE");
  await dragOver(maya, "after", "E");
  await maya.mouse.up();
  await alerts(maya, /Jonas moved C at .*not made/);
  await shows(maya, "CABDE");
  await category.serves("CABDE");
});

test("a change made offline waits, and is saved on reconnecting", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const page = await visit(category.path);
  await card(page, "C").click();
  await page.context().setOffline(true);
  await button(page, "To top").click();
  await alerts(page, "1 change will be saved");
  await shows(page, "CAB");

  await page.context().setOffline(false);
  await category.serves("CAB");
  await hasNoAlert(page);
});

test("a swap whose answer is lost is sent again, and applies once", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const page = await visit(category.path);
  await page.route("**/changes", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await card(page, "A").click();
  await press(page, "Shift+ArrowRight", "s");
  await announces(page, "Swapped A and B");
  await category.serves("BAC");
  await shows(page, "BAC");
});
