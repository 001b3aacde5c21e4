import AxeBuilder from "@axe-core/playwright";
import { alerts, announces, button, choose, field, submit } from "./support/screen";
import type { Category, Shop } from "./support/shop";
import { expect, test } from "./support/test";

const HOUR_MS = 3600 * 1000;

const draft = (shop: Shop, category: Category, more = {}) =>
  shop.send("POST", `${category.path}/plans`, {
    name: "C first",
    ops: [{ op: "move", products: [category.sku("C")], to: "top" }],
    ...more,
  });

function sell(shop: Shop, category: Category, sales: { at: Date | string; value: number }[]) {
  const product = category.sku("A");
  const signals = sales.map((it) => ({
    id: crypto.randomUUID(),
    product,
    metric: "revenue",
    ...it,
  }));
  return shop.send("POST", "/signals", { signals });
}

test("a campaign becomes a test, which says what it can find", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const plan = await draft(shop, category);
  const page = await visit(`/campaigns/${plan.id}`);
  await choose(page, "More for this campaign", "Test…");
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("too little revenue in the last four weeks");
  const past = Array.from({ length: 28 * 24 * 4 }, (_, nth) => ({
    at: new Date(Date.now() - (nth * HOUR_MS) / 4),
    value: 30,
  }));
  await sell(shop, category, past);
  await expect(dialog).toContainText(
    /likely to find is 1[678]%\. Finding 10% would take about [56] weeks/,
  );
  await field(page, "Lasts").selectOption("1 week");
  await field(page, "Each period").selectOption("24 hours");
  await expect(dialog).toContainText("too short for a verdict");
  await field(page, "Each period").selectOption("2 hours");
  await submit(page);
  await expect(page.getByRole("group", { name: "Test" })).toContainText(/2 hours.*find is 2\d%/);

  await button(page, "Publish now").click();
  await submit(page);
  await expect(page.getByRole("group", { name: "Running campaigns" })).toContainText(
    /as a test.*for now/,
  );
  await page.goto(`/campaigns/${plan.id}`);
  await expect(page.getByRole("heading", { name: "Testing: 0 of 84 periods" })).toBeVisible();

  const second = await draft(shop, category, {
    name: "Again",
    starts_at: new Date(Date.now() + HOUR_MS),
  });
  const other = await visit(`/campaigns/${second.id}`);
  await choose(other, "More for this campaign", "Test…");
  await button(other, "Save").click();
  await alerts(other, "is in the test “C first” at that time");

  await button(page, "End now").click();
  await submit(page);
  await expect(
    page.getByRole("heading", { name: "No verdict: only 0 periods counted" }),
  ).toBeVisible();
});

test("a finished test has a verdict and a chart, and is kept", async ({ shop, visit }) => {
  test.slow();
  const category = await shop.category("ABC");
  const ends_at = new Date(Date.now() + HOUR_MS);
  const { id } = await draft(shop, category, { test: { period_seconds: 1 }, ends_at });
  await shop.send("POST", `/plans/${id}/publish`);
  const periods = async (): Promise<{ from: string; to: string; on: boolean }[]> =>
    (await shop.send("GET", `/plans/${id}/result`)).periods;
  await expect
    .poll(async () => (await periods()).length, { timeout: 0 })
    .toBeGreaterThanOrEqual(12);
  await shop.send("POST", `/plans/${id}/end`);

  const page = await visit(`/campaigns/${id}`);
  await expect(page.getByRole("heading", { name: "Endcap has no revenue" })).toBeVisible();
  const sales = (await periods()).map(({ from, to, on }) => ({
    at: from,
    value: (on ? 1.5 : 1) * (Date.parse(to) - Date.parse(from)),
  }));
  await sell(shop, category, sales);
  await expect(
    page.getByRole("heading", { name: "Better: the campaign brought about 50% more revenue" }),
  ).toBeVisible();
  const bars = page.getByRole("img", { name: "Revenue in each period" }).locator("rect");
  await expect(bars).toHaveCount(sales.length);
  await expect(page.getByRole("img", { name: "A lift of +50%" })).toBeVisible();
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual(
    [],
  );

  await category.serves("ABC");
  await button(page, "Keep it").click();
  await submit(page);
  await announces(page, "Published C first, kept");
  await category.serves("CAB");
});
