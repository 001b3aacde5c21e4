import type { Page } from "@playwright/test";
import { BLANK, type Condition } from "../src/conditions/condition";
import { newGroup, newRow, toCondition, toDraft } from "../src/conditions/draft";
import { describeCondition } from "../src/conditions/describe";
import {
  alerts,
  announces,
  button,
  card,
  choose,
  field,
  press,
  shows,
  submit,
} from "./support/screen";
import { seedCategory } from "./support/seed";
import { expect, test } from "./support/test";

const add = (page: Page, name: string) => button(page, `Add a test: ${name}`).click();
const last = (page: Page, label: string) => field(page, label).last();

test("whatever the API accepts goes through the builder unchanged, and reads as words", () => {
  const sale = { field: "tags", is: "sale" };
  const cases: [Condition, string, isEditable: boolean][] = [
    [{ not: { field: "tags", is: ["a", "b"] } }, "not tagged “a” or “b”", true],
    [{ field: "discount", at_least: 0.07, at_most: 0.29 }, "discount between 7% and 29%", true],
    [{ field: "in_stock", is: false }, "sold out", true],
    [{ field: "launched_at", within_days: 14 }, "launched in the last 14 days", true],
    [
      { field: { metric: "sales", days: 7 }, at_most: 0 },
      "sales in the last 7 days at most 0",
      true,
    ],
    [{ not: { any: [sale, { in_category: "c" }] } }, "not (tagged “sale” or in C)", true],
    [
      { all: [sale, { any: [sale, sale] }] },
      "tagged “sale” and (tagged “sale” or tagged “sale”)",
      true,
    ],
    [{ field: "options.Size", is: 38 }, "size on offer 38", false],
    [{ field: "name", is: "a", contains: "b" }, "name “a” and containing “b”", false],
    [{ not: { field: "in_stock", is: true } }, "sold out", false],
    [{ any: [] }, "nothing", false],
  ];
  for (const [condition, words, isEditable] of cases) {
    const draft = toDraft(condition);
    expect(toCondition(draft)).toEqual(condition);
    expect(
      draft.parts.some((part) => "fixed" in part),
      words,
    ).toBe(!isEditable);
    expect(describeCondition(condition, (id) => id.toUpperCase())).toBe(words);
  }
  expect(toCondition(toDraft(BLANK))).toEqual(BLANK);
});

test("a range of days includes both of them", () => {
  const rows = ["at_least", "at_most"].map((test) => ({
    ...newRow("launched_at", test),
    values: ["2026-03-01"],
  }));
  const condition = toCondition(newGroup("all", rows));
  expect(condition).toEqual({
    all: [
      { field: "launched_at", at_least: "2026-03-01T00:00:00Z" },
      { field: "launched_at", at_most: "2026-03-01T23:59:59.999999Z" },
    ],
  });
  expect(toDraft(condition).parts).toMatchObject(
    rows.map(({ test, values }) => ({ test, values })),
  );
});

test("the grid is filtered by each common field, and the address keeps it", async ({
  shop,
  visit,
}) => {
  const category = await seedCategory(shop);
  const page = await visit(category.path);
  await button(page, "Filter").click();
  await add(page, "Tag");
  await expect(page.locator("datalist option[value=sale]")).toBeAttached();
  await page.keyboard.type("SALE");
  await shows(page, "BD");
  await press(page, "Enter");
  await page.keyboard.type("gift");
  await shows(page, "BDE");
  await add(page, "Price");
  await last(page, "Value").fill("25");
  await shows(page, "DE");

  await page.reload();
  await shows(page, "DE");
  await expect(page.getByText("Tagged “SALE” or “gift” and price at least 25")).toBeVisible();
  await field(page, "Match").selectOption("None of these");
  await shows(page, "A");

  const others = [
    ["Brand", "Acme", "AB"],
    ["Size", "M", "B"],
    ["Sales", "4", "CE"],
  ];
  for (const [name, value, found] of others) {
    await button(page, "Clear").click();
    await shows(page, "ABCDE");
    await add(page, name!);
    await last(page, "Value").fill(value!);
    await shows(page, found!);
  }
  await add(page, "Stock");
  await last(page, "Test").selectOption("sold out");
  await expect(page.getByText("No product matches")).toBeVisible();
  await button(page, "Remove this test").first().click();
  await shows(page, "A");
  await button(page, "Filter").click();
  await shows(page, "ABCDE");
});

test("a filter's matches are selected and moved, or hidden all at once", async ({
  shop,
  visit,
}) => {
  const category = await seedCategory(shop);
  const page = await visit(category.path);
  await card(page, "A").click();
  await button(page, "Filter").click();
  await add(page, "Tag");
  await page.keyboard.type("sale");
  await shows(page, "BD");
  await expect(page.getByText("1 out of sight")).toBeVisible();
  await button(page, "Select the matches").click();
  await press(page, "t");
  await category.serves("BDACE");

  await button(page, "All that match…").click();
  await expect(page.getByRole("dialog")).toContainText("2 matches");
  await field(page, "What to do").selectOption("Hide them");
  await submit(page);
  await announces(page, "Hid all that match (tagged “sale”)");
  await category.serves("ACE");
  await button(page, "Undo").click();
  await category.serves("BDACE");
});

test("one campaign moves what is tagged sale in all its categories", async ({ shop, visit }) => {
  const [one, other] = [await seedCategory(shop), await seedCategory(shop)];
  const draft = { name: "Sale weekend", categories: [one.id, other.id], ops: [] };
  const { id } = await shop.send("POST", "/plans", { ...draft, ends_at: "2099-01-01T00:00:00Z" });
  const page = await visit(`/campaigns/${id}`);
  await choose(page, "More for this order", "All that match…");
  await add(page, "Tag");
  await page.keyboard.type("sale");
  await submit(page);
  await shows(page, "BDACE");
  await button(page, "1 step").click();
  await expect(page.getByRole("dialog")).toContainText("all that match (tagged “sale”) to the top");
  await press(page, "Escape");

  await shop.send("PATCH", "/products", { products: [{ id: other.sku("E"), tags: ["sale"] }] });
  await button(page, "Publish now").click();
  await submit(page);
  await one.serves("BDACE");
  await other.serves("BDEAC");
  await page.goto(one.path);
  await card(page, "D").dblclick();
  await expect(page.getByRole("dialog")).toContainText("Placed by the campaign Sale weekend");
});

test("a link with a broken filter says so", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const page = await visit(`${category.path}?where={"all":[null]}`);
  await expect(page.getByText("is not a filter")).toBeVisible();
  await page.goto(`${category.path}?where={"in_category":"gone"}`);
  await alerts(page, "“gone”, a category that has been deleted");
  await button(page, "Clear").click();
  await shows(page, "AB");
});
