/** The past is shown as it was, and causes and consequences are named. */

import { readFile } from "node:fs/promises";
import { alerts, button, choose, field, hasNoAlert, link, shows } from "./support/screen";
import { expect, test } from "./support/test";

test("a past view counts and exports the products of its time", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  await category.change({ op: "remove", products: [category.sku("A")] });
  const page = await visit(`${category.path}?version=2`);
  await expect(page.locator(".page-note")).toHaveText("3 products then");
  const download = page.waitForEvent("download");
  await choose(page, "More for this category", "Export as CSV");
  expect(await readFile(await (await download).path(), "utf8")).toContain(`1,${category.sku("A")}`);
});

test("History finds who acted by the name that it shows", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  await shop.send("PUT", "/recipes/cheap", { rank: [{ by: "price" }] });
  await shop.send("PUT", category.path, { recipe: "cheap" });
  await category.serves("BA");
  const page = await visit(`${category.path}/history`);
  for (const who of ["the recipe", "Endcap"]) {
    await field(page, "Who").clear();
    await expect(page.locator(".actor strong").first()).toHaveText("Owner");
    await field(page, "Who").pressSequentially(who);
    await expect(page.locator(".actor strong").first()).toHaveText("The recipe");
  }
});

test("deleting a category names its followers, and its campaigns and pins stay readable", async ({
  shop,
  visit,
}) => {
  const [leader, follower] = [await shop.category("A"), await shop.category("B")];
  await shop.send("PUT", follower.path, { name: "Follower", members: { in_category: leader.id } });
  await shop.send("PUT", leader.path, { name: "Leader" });
  const other = await shop.category("C");
  const body = {
    name: "Spring",
    categories: [leader.id, other.id],
    ops: [],
    ends_at: "2099-03-01T00:00:00Z",
  };
  const plan = await shop.send("POST", "/plans", body);
  const page = await visit(leader.path);
  await choose(page, "More for this category", "Delete");
  await expect(page.getByRole("dialog")).toContainText("Follower follows it");
  await button(page, "Delete").click();
  await page.getByText("deleted this category").waitFor();

  await link(page, "Placements").click();
  await field(page, "Category").selectOption("Leader (deleted)");
  await page.goto(`/campaigns/${plan.id}`);
  await shows(page, "C");
  await page.getByText("It is set to end on Mar 1, 2099").waitFor();
  await button(page, "Publish now").click();
  await expect(page.getByRole("dialog")).toContainText("it would change nothing");
  await expect(button(page, "Publish")).toBeDisabled();
});

test("with only Redis down, Rebuild says so until it is back", async ({ site, shop, visit }) => {
  await shop.category("A");
  const page = await visit("/health", "Root");
  await site.whileStopped("redis", async () => {
    await alerts(page, "Your changes are saved");
    await button(page, "Rebuild").first().click();
    await alerts(page, "Endcap fills it by itself");
  });
  await hasNoAlert(page);
});
