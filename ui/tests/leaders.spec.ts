import { typeDate } from "./support/input";
import { announces, button, card, choose, field, link, shows, submit } from "./support/screen";
import { numbered, type Shop } from "./support/shop";
import { expect, test } from "./support/test";

/** B leads this week, A led the last, C has risen most, and D has no signal. */
async function withSignals(shop: Shop, metric: string) {
  const category = await shop.category("ABCD");
  await category.signal(metric, { A: 20, B: 6, C: 1 }, -1);
  await category.signal(metric, { A: 5, B: 9, C: 4 });
  return category;
}

test("a category's leaders are charted and ranked, with its risers", async ({ shop, visit }) => {
  const category = await withSignals(shop, "sales");
  const page = await visit(`${category.path}/leaders`, "Ada");
  const bars = page.getByRole("region", { name: "Sales" }).getByRole("listitem");
  const names = page.getByRole("table", { name: "Ranking" }).locator("strong");
  await expect(bars).toHaveText(["B9", "A5", "C4"]);
  await expect(page.getByRole("region", { name: "Risers" }).getByRole("listitem")).toHaveText([
    "B6 → 9+50%",
    "C1 → 4+300%",
  ]);
  await button(page, "Gain").click();
  await expect(names).toHaveText(["C", "B", "A"]);

  await button(page, "7 days").click();
  await expect(page.getByText("Against the 7 days before, up to this hour")).toBeVisible();
  await expect(bars).toHaveText(["B9", "A5", "C4"]);
  await button(page, "30 days").click();
  await expect(bars).toHaveText(["A25", "B15", "C5"]);

  await button(page, "Week").click();
  await button(page, "Previous week").click();
  await expect(bars).toHaveText(["A20", "B6", "C1"]);
  await button(page, "All time").click();
  await expect(bars).toHaveText(["A25", "B15", "C5"]);
  await expect(names).toHaveText(["A", "B", "C"]);
  await button(page, "Day").click();
  await typeDate(page, "A day in the period", "2020-01-01");
  await expect(page.getByText("No sales in this period")).toBeVisible();
});

test("the shop's leaders span categories, and follow new signals", async ({ shop, visit }) => {
  const [one, other] = [await shop.category("X"), await shop.category("Y")];
  await one.signal("returns", { X: 2.5 });
  await other.signal("returns", { Y: 1 });
  const page = await visit("/");
  await link(page, "Leaders").click();
  await field(page, "Metric").selectOption("returns");
  const bars = page.getByRole("region", { name: "Returns" }).getByRole("listitem");
  await expect(bars).toHaveText(["X2.5", "Y1"]);
  await other.signal("returns", { Y: 2 });
  await expect(bars).toHaveText(["Y3", "X2.5"]);
});

test("the first signals appear by themselves, with newcomers and deleted products marked", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("NO");
  const page = await visit("/leaders?metric=wishes");
  await expect(page.getByText(/No (wishes in this period|sales or views yet)/)).toBeVisible();
  await category.signal("wishes", { N: 200, O: 1 });
  const risers = page.getByRole("region", { name: "Risers" });
  await expect(risers.getByRole("listitem")).toHaveText(["N0 → 200New", "O0 → 1New"]);
  await expect(risers).toContainText("Against last week by this time");
  await shop.send("DELETE", `/products/${encodeURIComponent(category.sku("O"))}`);
  await expect(risers).toContainText("O (deleted)");
});

test("cards show the week's sales, however long their SKUs", async ({ shop, visit }) => {
  const names = numbered(400).map((name) => `${name} ${"é".repeat(80)}`);
  const [first, second, third, last] = [names[0], names[1], names[2], names[399]];
  const category = await shop.category(names);
  await category.signal("sales", { [first]: 3, [third]: -1, [last]: 1200 });
  await category.signal("sales", { [second]: 8 }, -1);
  const page = await visit(category.path);
  await expect(card(page, first)).toContainText("3 sold this week");
  await expect(card(page, second).getByTitle("Sold this week")).toHaveText(/^0 sold/);
  await expect(card(page, third)).toContainText("1 returned this week");
  await card(page, first).click();
  await page.keyboard.press("End");
  await expect(card(page, last)).toContainText("1,200 sold");
});

test("a category is sorted by a metric", async ({ shop, visit }) => {
  const category = await withSignals(shop, "views");
  const page = await visit(category.path);
  await choose(page, "More for this order", "Sort");
  await field(page, "By").selectOption("Views");
  await submit(page);
  await announces(page, "Sorted by views this week");
  await category.serves("BACD");

  await choose(page, "More for this order", "Sort");
  await field(page, "By").selectOption("Views");
  await field(page, "Figure").selectOption("Gain");
  await submit(page);
  await shows(page, "CBAD");
});

test("the morning check leads to the good places that do not sell", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const variants = [{ sku: `${category.id}-S` }, { sku: `${category.id}-M` }];
  await shop.send("PATCH", "/products", { products: [{ id: category.sku("A"), variants }] });
  await category.signal("sales", { B: 4, C: 1 });
  await category.signal("sales", { C: 1 }, -1);
  await category.signal("sales", { C: -1 }, -1);
  const page = await visit(`${category.path}/leaders`);
  const ranking = page.getByRole("table", { name: "Ranking" }).locator("tbody tr");
  await expect(ranking).toHaveText([/B.*New$/, /C.*–$/]);

  await page.goto("/?show=check");
  const row = page.getByRole("row").filter({ has: link(page, `Shelf ${category.id.slice(1)}`) });
  await link(row, "1").click();
  const least = page.getByRole("region", { name: "Least sales for their time" });
  await expect(least.getByRole("listitem")).toHaveText([/^A.*0$/, /^C.*1$/, /^B.*4$/]);
  await expect(page.locator("tbody tr").first()).toContainText(`${category.id}-S and 1 other`);
  await button(page, "Ranking").click();
  await expect(button(page, "30 days")).toHaveAttribute("aria-pressed", "true");
});
