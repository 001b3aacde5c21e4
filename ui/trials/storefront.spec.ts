import AxeBuilder from "@axe-core/playwright";
import { button, field, link } from "../tests/support/screen";
import { numbered } from "../tests/support/shop";
import { expect, test } from "../tests/support/test";
import { startRelay } from "./relay";
import { SHOP_URL, startStorefront } from "./storefront";

test("the example storefront filters, pages and changes market, with one call for a page", async ({
  site,
  shop,
  page,
}) => {
  const category = await shop.category(numbered(30));
  const [first, second] = numbered(2).map(category.sku);
  const products = [
    { id: first, name: "<b>Bold</b>", url: "javascript:alert(1)", attributes: { brand: "A & B" } },
    { id: second, url: "/p/two", price: "5", compare_at_price: "9", in_stock: false },
  ];
  await shop.send("PATCH", "/products", { products });
  await shop.send("PUT", "/markets/se", { currency: "SEK" });
  await shop.send("PATCH", "/products?market=se", { products: [{ id: first, price: "99" }] });
  const relay = await startRelay(site.baseURL);
  const storefront = await startStorefront(site, ["se"], relay.url);
  let calls = 0;
  relay.before = () => calls++;
  const cards = page.getByRole("listitem");
  try {
    await page.goto(storefront.url + category.path);
    await expect(cards).toHaveCount(24);
    expect(calls).toBe(1);
    await expect(link(page, "<b>Bold</b>")).toHaveAttribute(
      "href",
      `${SHOP_URL}/products/${encodeURIComponent(first!)}`,
    );
    await expect(link(page, "Item 2")).toHaveAttribute("href", `${SHOP_URL}/p/two`);
    await expect(cards.nth(1)).toHaveText("Item 2 €5.00 €9.00 Sold out");
    expect((await new AxeBuilder({ page }).withTags("wcag2aa").analyze()).violations).toEqual([]);

    await field(page, "In stock only").check();
    await button(page, "Show").click();
    await link(page, "Next").click();
    await expect(cards.getByRole("link")).toHaveText(numbered(30).slice(25));

    await field(page, "A & B (1)").check();
    await field(page, "Market").selectOption("se");
    await button(page, "Show").click();
    await expect(cards).toHaveText([/SEK\s99.00/]);
    await field(page, "To").fill("1");
    await button(page, "Show").click();
    await expect(field(page, "A & B (0)")).toBeChecked();

    const status = async (path: string) => (await page.goto(storefront.url + path))!.status();
    expect(await status("/categories/none")).toBe(404);
    expect(await status("/categories/%E0")).toBe(404);
    expect(await status(`${category.path}?sort=luck`)).toBe(400);
    relay.stop();
    expect(await status(category.path)).toBe(502);
  } finally {
    storefront.stop();
    relay.stop();
  }
});
