import {
  alerts,
  announces,
  button,
  card,
  choose,
  link,
  press,
  shows,
  submit,
} from "./support/screen";
import { expect, test } from "./support/test";

test("a refused undo keeps its step, until the person skips it", async ({ shop, visit }) => {
  const category = await shop.category("ABCD");
  const page = await visit(category.path);
  await card(page, "A").click();
  await press(page, "h", "End", "t");
  await category.serves("DBC");
  await category.change({ op: "move", products: [category.sku("D")], to: { position: 3 } });
  for (let tries = 0; tries < 2; tries++) {
    await button(page, "Undo").click();
    await alerts(page, /Could not undo “Moved D to the top”. Owner moved D/);
    if (tries === 0) await button(page, "Dismiss").click();
  }
  await category.serves("BDC");
  await button(page, "Skip this step").click();
  await button(page, "Undo").click();
  await announces(page, "Undone: Hid A");
  await category.serves("ABDC");
});

test("a sort is undone from History, after a reload", async ({ shop, visit }) => {
  const category = await shop.category("ABCD");
  await category.change({ op: "sort", by: "price" });
  const page = await visit(`${category.path}/history`);
  const changes = page.locator(".change");
  await button(changes.first(), "Undo").click();
  await submit(page);
  await category.serves("ABCD");

  await expect(changes).toHaveCount(5);
  await expect(changes.nth(1)).toContainText("Undone");
  await expect(button(changes.nth(1), "Undo")).toHaveCount(0);
  const auditor = await visit(`${category.path}/history`, "Ada");
  await expect(auditor.locator(".change")).toHaveCount(5);
  await expect(button(auditor, "Undo")).toHaveCount(0);
});

test("deleting a category names its campaigns, and is undone on its page", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("AB");
  await shop.send("PUT", category.path, { name: "Short-lived" });
  const plan = { name: "Winter sale", ops: [], starts_at: "2099-01-01T00:00:00Z" };
  await shop.send("POST", `${category.path}/plans`, plan);
  const page = await visit(category.path);
  await choose(page, "More for this category", "Delete");
  await expect(page.getByRole("region", { name: "Its campaigns" })).toContainText("Winter sale");
  await submit(page);

  await page.goto("/");
  await button(page, "Deleted").click();
  await link(page, "Short-lived Deleted").click();
  await expect(page.getByText(/Maya deleted this category/)).toBeVisible();
  await button(page, "Undo the deletion").click();
  await submit(page);
  await shows(page, "AB");
});

test("a product is deleted from its sheet or the catalog, and brought back", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("ABC");
  await shop.send("PUT", "/products/stray", { name: "Stray" });
  const page = await visit(category.path);
  await card(page, "B").dblclick();
  await button(page, "Delete…").click();
  await expect(page.getByText(/and its categories: Shelf/)).toBeVisible();
  await button(page, "Delete").click();
  await shows(page, "AC");
  await button(page.getByRole("status", { name: "Announcements" }), "Undo").click();
  await announces(page, "Undone: Deleted B");
  await category.serves("ABC");

  await page.goto("/catalog?find=stray");
  await button(page, "Delete Stray").click();
  await submit(page);
  await expect(page.getByText("No product matches")).toBeVisible();
  await page.reload();
  await button(page, "Deleted").click();
  await button(page, "Bring back Stray").click();
  await button(page, "Current").click();
  await expect(button(page, "Edit Stray")).toBeVisible();
});

test("undoing a campaign's start from History ends it", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const ops = [{ op: "move", products: [category.sku("C")], to: "top" }];
  const draft = { name: "Hasty", ops, ends_at: "2099-01-01T00:00:00Z" };
  const { id } = await shop.send("POST", `${category.path}/plans`, draft);
  await shop.send("POST", `/plans/${id}/publish`);
  const page = await visit(`${category.path}/history`);
  await button(page.locator(".change").filter({ hasText: "Campaign start" }), "Undo").click();
  await expect(page.getByRole("dialog")).toContainText("This ends the campaign");
  await submit(page);
  await category.serves("ABC");
  expect(await shop.send("GET", `/plans/${id}`)).toMatchObject({ status: "ended" });
});
