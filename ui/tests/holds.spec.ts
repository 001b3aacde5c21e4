import { FAR_OFF, reversing } from "./support/decisions";
import { typeDate } from "./support/input";
import { alerts, announces, button, card, choose, press, shows, submit } from "./support/screen";
import { expect, test } from "./support/test";

test("a product is held until a time, or last, and its card says so", async ({ shop, visit }) => {
  const category = await shop.category("ABCD");
  await reversing(shop, "timed");
  await shop.send("PUT", category.path, { recipe: "timed" });
  const page = await visit(category.path);
  await shows(page, "DCBA");
  await card(page, "C").click();
  await choose(page, "More for the selection", "Hold until…");
  await typeDate(page, "Until", "2020-03-01T09:00");
  await button(page, "Hold").click();
  await alerts(page, /^The end .*has passed/);
  await typeDate(page, "Until", "2099-03-01T09:00");
  await submit(page);
  await announces(page, "Held C in place until Mar 1, 2099");
  await expect(card(page, "C")).toContainText("Held until Mar 1, 2099");
  const { items } = await shop.send("GET", `${category.path}/products`);
  expect(items[1]).toMatchObject({ held: true, held_until: FAR_OFF });

  const why = page.getByRole("region", { name: "Why is it here?" });
  await card(page, "C").dblclick();
  await expect(why).toContainText(/Held by Maya.*It is held until Mar 1, 2099, 9:00.AM/);
  await press(page, "Escape");

  await card(page, "D").click();
  await press(page, "b");
  await expect(card(page, "D")).toContainText("Held last");
  await card(page, "D").dblclick();
  await expect(why).toContainText(/Placed by Maya.*It is held last/);
  await press(page, "Escape");

  await press(page, "ControlOrMeta+a", "k");
  await announces(page, "Held 2 products in place");
  await expect(card(page, "C")).toContainText("Held until");
  await choose(page, "More for the selection", "Hold for good");
  await expect(card(page, "C").locator(".badge")).toHaveText(["Held"]);
});

test("a held product that is brought back is at its position, whatever ran meanwhile", async ({
  shop,
  visit,
}) => {
  const category = await shop.category(["Anorak", "B", "C", "D"]);
  await category.change({ op: "hold", products: [category.sku("Anorak")] });
  const run = (order: string) => category.change({ op: "rank", rank: [{ by: "name", order }] });
  const page = await visit(category.path);
  await card(page, "Anorak").click();
  await press(page, "Delete");
  await category.serves("BCD");
  await run("desc");
  await button(page, "Undo").click();
  await category.serves("AnorakDCB");

  await shop.send("DELETE", `/products/${encodeURIComponent(category.sku("Anorak"))}`);
  await run("asc");
  await page.goto("/catalog?show=deleted");
  await button(page, "Bring back Anorak").click();
  await category.serves("AnorakBCD");
  await page.goto(category.path);
  await expect(card(page, "Anorak")).toContainText("Held");
});
