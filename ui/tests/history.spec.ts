/** History as one list of moves, writes to products, and edits to recipes and campaigns. */

import { FAR_OFF, reversing } from "./support/decisions";
import { tokenNamed, toTop } from "./support/recovery";
import { announces, button, field, link, submit } from "./support/screen";
import { expect, test } from "./support/test";

test("moves, writes and edits are one list, under one filter", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const page = await visit("/history", "Jonas");
  const jonas = { headers: { "X-Endcap-Page": "1" } };
  const products = [{ id: category.sku("A"), price: "5" }];
  await page.request.patch("/v1/products", { ...jonas, data: { products } });
  await reversing(shop, "Backwards");
  await category.change(toTop(category, "B"));

  const changes = page.locator(".change");
  await expect(changes).toContainText([
    "Owner moved B",
    "Owner created the recipe Backwards",
    /Jonas edited A \(price: 20000.00 → 5/,
    "Owner added A",
    "Owner saved 2 products",
  ]);
  await button(changes.filter({ hasText: "saved 2 products" }), "Undo").click();
  await expect(page.getByRole("dialog")).toContainText("There is nothing to take back");
  await button(page, "Cancel").click();

  await field(page, "Who").fill("Jonas");
  await expect(changes).toHaveCount(1);
  await button(changes, "Undo").click();
  await expect(page.getByRole("dialog")).toContainText("gives 1 product back the details");
  await submit(page);
  await expect(changes.last()).toContainText("Undone");
  await expect(button(changes.last(), "Undo")).toHaveCount(0);
  const product = await shop.send("GET", `/products/${encodeURIComponent(category.sku("A"))}`);
  expect(Number(product.price)).toBe(20_000);
});

test("a feed is one entry, folded until it is asked for", async ({ shop, visit, request }) => {
  const [first, second] = [await shop.category("AB"), await shop.category("C")];
  const feed = await tokenNamed(shop, request, "Stock feed");
  const products = [first.sku("A"), second.sku("C")].map((id) => ({ id, in_stock: false }));
  const { change } = await feed("PATCH", "/products", { products });
  const page = await visit("/history", "Ada");
  const fed = page.locator(".change").filter({ hasText: "Stock feed" });
  await expect(page.locator(".change").first()).toContainText("Owner added C");
  await field(page, "Show automatic changes").check();
  await expect(fed).toHaveText([/saved 2 products: 2 sold out/]);
  await button(fed, "Show what it did in 2 categories").click();
  await expect(fed.getByText("marked")).toHaveCount(2);
  await expect(button(page, /Undo|Bring/)).toHaveCount(0);

  await page.goto(`/history?change=${change}`);
  await expect(page.locator(".change")).toHaveText([/Stock feed/]);
  await button(page, "Only one change").click();
  await expect(fed).toHaveCount(0);
});

test("paging keeps the three records in sequence", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const expected: RegExp[] = [];
  for (let nth = 1; nth <= 55; nth++) {
    await category.change(toTop(category, nth % 2 ? "B" : "A"));
    expected.unshift(/moved/);
    if (nth % 20 !== 2) continue;
    await shop.send("PATCH", "/products", {
      products: [{ id: category.sku("A"), price: `${nth}` }],
    });
    await reversing(shop, `paged-${nth}`);
    expected.unshift(/created the recipe/, /edited A/);
  }
  const page = await visit("/history", "Ada");
  const changes = page.locator(".change");
  await expect(changes).toHaveText(expected.slice(0, 53));
  await button(page, "Show more").click();
  await expect
    .poll(async () => (await changes.allInnerTexts()).slice(0, expected.length))
    .toEqual(expected.map((text) => expect.stringMatching(text)));
});

test("a recipe's earlier version is seen and brought back", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  await reversing(shop, "Shared");
  await shop.send("PUT", category.path, { recipe: "Shared" });
  await category.serves("CBA");
  await shop.send("PUT", "/recipes/Shared", { rank: [{ by: "name" }], every: "day" });
  await category.serves("ABC");

  const page = await visit("/recipes/Shared");
  await button(page, "Earlier versions").click();
  const edits = page.locator(".change");
  await expect(edits).toHaveText([
    /Owner edited.*before: By name, Z to A.*after: By name, A to Z.*Every hour → Every night/,
    /Owner created/,
  ]);
  await button(page, "Bring back the version before…").click();
  await expect(page.getByRole("dialog", { name: /Bring back/ })).toContainText("2 of 3 products");
  await button(page, "Bring back").click();
  await category.serves("CBA");
  await expect(edits.first()).toContainText("Maya edited");
  await expect(button(edits.nth(1), /Bring back/)).toHaveCount(0);
});

test("a deleted recipe is brought back from History", async ({ shop, visit }) => {
  const { rank } = await reversing(shop, "Lost");
  await shop.send("DELETE", "/recipes/Lost");
  const page = await visit("/history");
  const deletion = page.locator(".change").filter({ hasText: "deleted the recipe Lost" });
  await button(deletion, "Bring it back…").click();
  await submit(page);
  await announces(page, "Brought back Lost");
  expect(await shop.send("GET", "/recipes/Lost")).toMatchObject({ rank, every: "hour" });
});

test("a campaign says who edited it, and History outlasts it", async ({ shop, visit, request }) => {
  const category = await shop.category("AB");
  const { id } = await shop.send("POST", `${category.path}/plans`, { name: "Spring", ops: [] });
  const agency = await tokenNamed(shop, request, "Agency");
  await agency("PUT", `/plans/${id}`, {
    ops: [{ op: "pin", product: category.sku("B"), position: 1 }],
  });
  await shop.send("PUT", `/plans/${id}`, { name: "Summer", starts_at: FAR_OFF });

  const page = await visit(`/campaigns/${id}`, "Ada");
  await button(page, "Who edited it").click();
  await expect(page.locator(".change")).toHaveText([
    /Owner edited the campaign Summer.*Renamed from “Spring”.*Not scheduled → From Mar 1, 2099/,
    /Agency.*New step: Pinned B at 1/,
    /Owner created the campaign Spring/,
  ]);
  await button(page, "Close").click();
  await shop.send("DELETE", `/plans/${id}`);
  await link(page, "History").click();
  await expect(page.locator(".change").first()).toContainText(
    /deleted the campaign Summer.*Pinned B/,
  );
});
