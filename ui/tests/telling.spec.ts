/** How the audit screens put the record into words. */

import { daysOf } from "../src/lib/time";
import { button, card, field, link } from "./support/screen";
import { SHOP_ZONE } from "./support/server";
import { expect, PASSWORD, test } from "./support/test";

test("a recipe's run is told by its name, with none of the record's", async ({ shop, visit }) => {
  const [category, source] = [await shop.category("AB"), await shop.category("")];
  await shop.send("PUT", "/recipes/low-1", { name: "Cheap first", rank: [{ by: "price" }] });
  await shop.send("PUT", source.path, { name: "Outlet" });
  await shop.send("PUT", category.path, { recipe: "low-1" });
  await category.serves("BA");
  const page = await visit(`${category.path}/history?automatic=1`, "Ada");
  const changes = page.locator(".change");
  await expect(changes.first().locator("p")).toHaveText([
    /^The recipeAutomatic moved [AB] from/,
    "Recipe “Cheap first”",
  ]);
  await expect(changes.nth(1)).toContainText("the recipe “Cheap first” ranks it");
  await changes.first().getByRole("link", { name: "Version" }).click();
  await expect(page.getByText(/^After the recipe moved/)).toBeVisible();

  const members = { in_category: source.id };
  const { path } = await shop.category("");
  await shop.send("PUT", path, { members });
  await page.goto(`${path}/history`);
  await expect(changes.first()).toContainText("its rule for members is “in Outlet”");
});

test("holds and releases can be searched for", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const products = [category.sku("B")];
  await category.change({ op: "hold", products });
  await category.change({ op: "release", products });
  const page = await visit(`${category.path}/history`, "Ada");
  await field(page, "Action").selectOption("Held");
  await expect(page.locator(".change")).toHaveText([/Owner held B/]);
  await field(page, "Action").selectOption("Released");
  await expect(page.locator(".change")).toHaveText([/Owner released B/]);
});

test("a product that others passed is not said to rise or fall", async ({ shop, visit }) => {
  const category = await shop.category("ABCDE");
  await category.change({ op: "arrange", products: [..."DECAB"].map(category.sku) });
  const page = await visit(`${category.path}/history`, "Ada");
  await expect(page.locator(".change").first()).toContainText(
    "moved C past others, and it is still at 3",
  );
  await page.goto(`${category.path}/compare?from=2`);
  await expect(card(page, "C").locator(".badge")).toHaveText([
    "Others passed it",
    "Others passed it",
  ]);
});

test("placements and the record of access follow changes", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const page = await visit(`/placements?category=${category.id}`, "Ada");
  await expect(page.getByText("Nothing was pinned")).toBeVisible();
  await category.change({ op: "pin", product: category.sku("B"), position: 1 });
  await expect(page.locator(".placement strong")).toHaveText(["B"]);

  await link(page, "History").click();
  await link(page, "People and tokens").click();
  await expect(page.locator(".change").first()).toContainText("added Ada");
  await shop.send("POST", "/users", { name: "Lee", role: "auditor", password: PASSWORD });
  await expect(page.locator(".change").first()).toContainText("added Lee");
});

test("exposure names the days that it covers", async ({ shop, visit }) => {
  expect(daysOf("2027-01-03", "week")).toEqual(["2026-12-28", "2027-01-03"]);
  expect(daysOf("2028-02-10", "month")).toEqual(["2028-02-01", "2028-02-29"]);
  const category = await shop.category("A");
  const page = await visit(`${category.path}/exposure`, "Ada");
  await button(page, "Day").click();
  const today = new Date().toLocaleDateString("en-US", {
    dateStyle: "medium",
    timeZone: SHOP_ZONE,
  });
  await expect(
    page.getByRole("heading", { name: `Longest in the top 10, ${today}` }),
  ).toBeVisible();
});
