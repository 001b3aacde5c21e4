import type { Locator, Page } from "@playwright/test";
import { noticed, notices } from "./support/recovery";
import {
  alerts,
  announces,
  button,
  card,
  choose,
  field,
  link,
  press,
  saveRule,
  shows,
  submit,
} from "./support/screen";
import { FAR_OFF, publish, reversing, ruledCategory } from "./support/decisions";
import type { Shop } from "./support/shop";
import { seedCategory } from "./support/seed";
import { expect, test } from "./support/test";

const MENU = "More for this category";

const previews = (page: Page, letters: string) =>
  expect(page.getByRole("list", { name: "Preview" }).locator("strong")).toHaveText([...letters]);

const rule = (page: Page, nth: number) => page.getByRole("listitem", { name: `Rule ${nth}` });

const dearest = (shop: Shop, id: string) =>
  shop.send("PUT", `/recipes/${id}`, {
    name: `Dear ${id}`,
    rank: [{ by: "price", order: "desc" }],
  });

test("a recipe is written from a ready one, with a live preview", async ({ shop, visit }) => {
  const category = await seedCategory(shop);
  const page = await visit("/recipes");
  await page.getByRole("link", { name: "New, then bestsellers" }).click();
  await field(page, "Preview in").selectOption(category.id);
  await previews(page, "ECDBA");
  await expect(page.getByRole("listitem").filter({ hasText: "Rises by 4" })).toContainText(
    "Sales in the last 30 days: 9",
  );

  await button(rule(page, 2), "Remove this test").click();
  await button(page, "Create").click();
  await alerts(page, "Rule 2 needs a test");
  await button(rule(page, 2), "Add a test").click();
  await page.keyboard.type("sale");
  await previews(page, "DBECA");
  await button(rule(page, 3), "Move this rule up").click();
  await previews(page, "ECDBA");
  await field(rule(page, 2), "Kind of rule").selectOption("Sort by a blend");
  await field(rule(page, 2), "Field").last().selectOption("Price");
  await field(rule(page, 2), "Order").last().selectOption("lowest first");
  await field(rule(page, 2), "Weight").last().selectOption("10");
  await previews(page, "BCDEA");
  await category.serves("ABCDE");

  await field(page, "Name").fill("Höst & vinter");
  await button(page, "Create").click();
  await expect(link(page, "Höst & vinter")).toBeVisible();
  await category.change({ op: "rank", recipe: "höst-vinter" });
  await category.serves("BCDEA");
});

test("a recipe keeps the first as they are, and goes around holds", async ({ shop, visit }) => {
  const category = await seedCategory(shop);
  await dearest(shop, "holds");
  const page = await visit(category.path);
  await choose(page, MENU, "Recipe…");
  await field(page, "Recipe").selectOption("Dear holds");
  await field(page, "Keep the first").fill("2");
  await previews(page, "ABEDC");
  await submit(page);
  await shows(page, "ABEDC");
  await expect(page.locator(".card", { hasText: "Held" }).locator(".card-name")).toHaveText([
    "A",
    "B",
  ]);

  await card(page, "E").dblclick();
  const why = page.getByRole("region", { name: "Why is it here?" });
  await expect(why).toContainText(/Ranked by Dear holds.*By price, highest first50/);
  await press(page, "Escape");

  await card(page, "A").click();
  await button(page, "Release").click();
  await expect(card(page, "A")).not.toContainText("Held");
  await card(page, "C").click();
  await press(page, "k");
  await expect(card(page, "C")).toContainText("Held");
  await button(page, "Run now").click();
  await category.serves("EBDAC");
  await announces(page, "Ran the recipe");
  await button(page, "Run now").click();
  await announces(page, "The order is like that already");

  await card(page, "D").click();
  await press(page, "t");
  await expect(card(page, "D")).toContainText("Held");
  await card(page, "D").dblclick();
  await expect(why).toContainText(/Placed by Maya.*It is held/);
  await press(page, "Escape");

  await link(page, "Dear holds").click();
  await button(page, "Delete the recipe").click();
  await button(page, "Delete").click();
  await alerts(page, /Shelf \d+ would be left without a recipe/);
});

test("two people edit one recipe, and an auditor only reads it", async ({ shop, visit }) => {
  await dearest(shop, "shared");
  const page = await visit("/recipes/shared");
  await field(page, "Order").selectOption("lowest first");
  await shop.send("PUT", "/recipes/shared", { every: "hour", rank: [{ by: "name" }] });
  await alerts(page, "Someone else has just changed this to “By name, A to Z”");
  await button(page, "Save").click();
  await announces(page, "Saved Dear shared");
  expect(await shop.send("GET", "/recipes/shared")).toMatchObject({
    every: "hour",
    rank: [{ by: "price", order: "asc" }],
  });

  const audit = await visit("/recipes/shared", "Ada");
  await expect(audit.getByText("By price, lowest first")).toBeVisible();
  await expect(button(audit, "Save")).toHaveCount(0);
});

test("a category follows another, refuses a circle, and shows a failure", async ({
  shop,
  visit,
}) => {
  const [main, country] = [await shop.category("ABC"), await shop.category("")];
  const page = await visit(country.path);
  async function follow(leader: string) {
    await choose(page, MENU, "Recipe…");
    await field(page, "Recipe").selectOption("Follow another category…");
    await field(page, "Category to follow").selectOption(leader);
  }
  await follow(main.id);
  await page.getByLabel("Take its products too").check();
  await saveRule(page, "0 products will leave, and 3 will join");
  await main.change({ op: "move", products: [main.sku("C")], to: "top" });
  await shows(page, "CAB");
  await link(page, "Recipes").click();
  await expect(page.getByRole("row", { name: "Like Shelf" })).toContainText("At each change");

  const recipes = await shop.send("GET", "/recipes");
  await page.goto(main.path);
  await follow(country.id);
  await field(page, "Keep the first").fill("1");
  await button(page, "Save").click();
  await alerts(page, /Shelf \d+ and Shelf \d+ would follow each other in a circle/);
  expect(await shop.send("GET", "/recipes")).toEqual(recipes);
  expect((await shop.send("GET", `${main.path}/products`)).items[0].held).toBe(false);

  await page.goto(country.path);
  await shop.send("DELETE", main.path);
  await alerts(page, /not being kept fresh.*a category that has been deleted/);
  await noticed(shop, country.id);
  await page.goto("/?show=check");
  await expect(notices(page)).toContainText(`Shelf ${country.id.slice(1)}`);
});

test("a category takes its members by rule, until the rule is taken away", async ({
  shop,
  visit,
}) => {
  const [source, sale] = [await seedCategory(shop), await shop.category("")];
  const page = await visit(sale.path);
  await choose(page, MENU, "Members by rule…");
  await button(page, "Add a test: Category").click();
  await field(page.getByRole("dialog"), "Category").selectOption(source.id);
  await button(page, "Add a test: Tag").click();
  await page.keyboard.type("sale");
  await expect(page.getByRole("dialog")).toContainText("2 matches in the catalog");
  await saveRule(page, "0 products will leave, and 2 will join");
  await shows(page, "BD");
  await shop.send("PATCH", "/products", { products: [{ id: source.sku("B"), tags: [] }] });
  await shows(page, "D");
  await expect(page.locator(".latest")).toContainText("The rule for members sent B away");
  await card(page, "D").dblclick();
  await expect(page.getByRole("dialog")).toContainText("by its rule for members");
  await press(page, "Escape");

  await choose(page, "Change the rules", "Members by rule…");
  await button(page, "Remove this test").first().click();
  await button(page, "Remove this test").click();
  await submit(page);
  expect(await shop.send("GET", sale.path)).toMatchObject({ members: null, size: 1 });
});

test("the morning's check is sorted, and sets many categories at once", async ({ shop, visit }) => {
  const [one, two, three] = [
    await shop.category("AB"),
    await seedCategory(shop),
    await seedCategory(shop),
  ];
  for (const [nth, { path }] of [one, two, three].entries()) {
    await shop.send("PUT", path, { name: `Morning ${nth + 1}` });
  }
  await three.change({ op: "add", products: [one.sku("A"), one.sku("B")] });
  await dearest(shop, "bulk");
  const page = await visit("/?find=morning");
  await button(page, "Morning check").click();
  const rows = page.locator("tbody tr");
  // What is unsold depends on the sales of other tests.
  const figures = (row: Locator) => row.locator("td.number:not(:nth-last-child(2))");
  await button(page, "Unplaced arrivals").click();
  await expect(rows.locator("strong")).toHaveText(["Morning 3", "Morning 1", "Morning 2"]);
  await expect(figures(rows.first())).toHaveText(["7", "1", "2"]);
  await button(page, "Unplaced arrivals").click();
  await expect(rows.last()).toContainText("Morning 3");

  await field(page, "All 3").check();
  await field(page, "Choose Morning 1").uncheck();
  await button(page, "Settings for 2…").click();
  await field(page, "Recipe").selectOption("Dear bulk");
  await field(page, "Keep the first").fill("2");
  await field(page, "Sold-out products").selectOption("Are hidden");
  await submit(page);
  await two.serves("BEDC");
  await expect(rows.filter({ hasText: "Dear bulk" })).toHaveCount(2);
  await expect(figures(rows.filter({ hasText: "Morning 3" }))).toHaveText(["7", "0", "0"]);
  expect(await shop.send("GET", one.path)).toMatchObject({ recipe: null, sold_out: "keep" });
});

test("a preview says when the shop has sent nothing to sort by", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  await shop.send("PUT", "/recipes/liked", { rank: [{ by: { metric: "likes", days: 7 } }] });
  const page = await visit(`/recipes/liked?category=${category.id}`);
  await expect(page.getByText("The shop has sent no likes yet")).toBeVisible();
  await category.signal("likes", { B: 1 });
  await expect(page.getByText("The shop has sent no likes yet")).toBeHidden();
  await previews(page, "BA");
});

test("a rule says how many products will leave and join, and asks", async ({ shop, visit }) => {
  const [category, other] = [await ruledCategory(shop, "ABC"), await shop.category("XY")];
  const page = await visit(category.path);
  await choose(page, MENU, "Members by rule…");
  await button(page, "Remove this test").click();
  await button(page, "Add a test: Category").click();
  await field(page.getByRole("dialog"), "Category").selectOption(other.id);
  await button(page, "Save").click();
  const question = page.getByRole("dialog", { name: "Save this rule?" });
  await expect(question).toContainText("3 products will leave, and 2 will join");
  await button(question, "Cancel").click();
  await expect(field(page.getByRole("dialog"), "Category")).toHaveValue(other.id);
  expect((await shop.send("GET", category.path)).members).toMatchObject({ field: "tags" });

  await saveRule(page, "will then have 2 products");
  await shows(page, "XY");
});

test("Keep the first reopens with what is held, and saving applies the preview", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("ABCDEF");
  await reversing(shop, "again");
  await category.change({ op: "hold", products: [..."ABCD"].map(category.sku) });
  await shop.send("PUT", category.path, { recipe: "again" });
  await category.serves("ABCDFE");
  const page = await visit(`/recipes/again?category=${category.id}`);
  await previews(page, "ABCDFE");

  await page.goto(category.path);
  await choose(page, MENU, "Recipe…");
  await expect(field(page, "Keep the first")).toHaveValue("4");
  await previews(page, "ABCDFE");
  await field(page, "Keep the first").fill("1");
  await expect(page.getByRole("dialog")).toContainText("This releases 3 products");
  await previews(page, "AFEDCB");
  await submit(page);
  await shows(page, "AFEDCB");
  await expect(page.locator(".card", { hasText: "Held" }).locator(".card-name")).toHaveText(["A"]);

  await category.change({ op: "sort", by: "name" });
  await shows(page, "ABCDEF");
  await choose(page, MENU, "Recipe…");
  await previews(page, "AFEDCB");
  await submit(page);
  await shows(page, "AFEDCB");
});

test("a recipe waits for a campaign that has sorted the category, and says so", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("ABC");
  await reversing(shop, "Patient");
  await shop.send("PUT", category.path, { recipe: "Patient" });
  const page = await visit(category.path);
  await shows(page, "CBA");
  const ops = [{ op: "sort", by: "name" }];
  const id = await publish(shop, category, { name: "Alphabet", ops, ends_at: FAR_OFF });
  await shows(page, "ABC");
  await expect(page.getByRole("group", { name: "Rules" })).toContainText(
    "Patient waits for the end of Alphabet",
  );
  await expect(button(page, "Run now")).toHaveCount(0);

  await choose(page, MENU, "Recipe…");
  await expect(page.getByRole("dialog")).toContainText(/“Alphabet” orders .* until Mar 1, 2099/);
  await submit(page);
  await announces(page, "when the campaign “Alphabet” ends");
  await category.serves("ABC");

  await shop.send("POST", `/plans/${id}/end`);
  await shows(page, "CBA");
  await expect(button(page, "Run now")).toBeVisible();
});

test("Sort… leaves held products, and offers to take the recipe off", async ({ shop, visit }) => {
  const category = await shop.category("ABCD");
  await reversing(shop, "Stubborn");
  await category.change({ op: "hold", products: [category.sku("B")] });
  await shop.send("PUT", category.path, { recipe: "Stubborn" });
  const page = await visit(category.path);
  await shows(page, "DBCA");
  await choose(page, "More for this order", "Sort…");
  await expect(page.getByRole("dialog")).toContainText(
    /held products stay.*“Stubborn” ranks this category, and its next run discards/,
  );
  await page.getByLabel("Take the recipe off").check();
  await field(page, "By").selectOption("An attribute");
  await field(page, "Attribute").fill("nothing");
  await button(page, "Sort").click();
  await alerts(page, "No product here has that to sort by");
  expect(await shop.send("GET", category.path)).toMatchObject({ recipe: "Stubborn" });

  await field(page, "By").selectOption("Name");
  await submit(page);
  await announces(page, "took the recipe “Stubborn” off");
  await shows(page, "ABCD");
  expect(await shop.send("GET", category.path)).toMatchObject({ recipe: null });
});
