import { button, card, link } from "./support/screen";
import { expect, test } from "./support/test";

const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true };
const LAPTOP = { viewport: { width: 1280, height: 720 } };

test("the sidebar leads with the daily work, and has no shop where none is connected", async ({
  shop,
  visit,
}) => {
  for (const [id, name] of Object.entries({ a: "A/V Cables", b: "A/V Receivers" }))
    await shop.send("PUT", `/categories/${id}`, { name });
  const page = await visit("/", "Root", LAPTOP);
  const links = (name: string) => page.getByRole("navigation", { name }).getByRole("link");
  await expect(links("Main")).toHaveCount(5);
  await expect(links("Categories")).toContainText(["A/V Cables", "A/V Receivers"]);
  await expect(links("Setup")).toHaveText(["Import", "Access", "Health"]);
  await link(page, "Import").click();
  await link(page, "connect your shop").click();
  await expect(links("Setup")).toHaveCount(4);
});

test("the addresses of earlier releases still open their pages", async ({ shop, visit }) => {
  const { path } = await shop.category("A");
  const page = await visit("/", "Root");
  const pages =
    "catalog campaigns recipes leaders history history/access exposure placements import shopify access health";
  for (const address of pages.split(" ")) {
    await page.goto(`/${address}`);
    await expect(page.getByRole("heading", { level: 1 }), address).not.toHaveText("Not found");
  }
  for (const [tab, label] of Object.entries({
    history: "Changes",
    compare: "Compare",
    deliveries: "Deliveries",
  })) {
    await page.goto(`${path}/${tab}`);
    await expect(page.locator(".tabs [aria-current]")).toHaveText(["History", label]);
  }
});

test("badges leave a name readable, in Compare and on a phone", async ({ shop, visit }) => {
  const name = "Waxed canvas field jacket";
  const category = await shop.category(["A", name]);
  const id = category.sku(name);
  await category.change(
    { op: "move", products: [id], to: "top" },
    { op: "pin", product: id, position: 1 },
    { op: "hold", products: [id] },
    { op: "hide", products: [id] },
  );
  await shop.send("PATCH", "/products", {
    products: [{ id, in_stock: false, price: "5", compare_at_price: "9" }],
  });
  for (const screen of [LAPTOP, PHONE]) {
    const page = await visit(`${category.path}/compare?from=2&order=curated`, "Maya", screen);
    const later = card(page, name).last();
    await expect(later).toContainText("Sold out");
    expect(
      await later.locator(".card-name").evaluate((it) => it.scrollWidth - it.clientWidth),
    ).toBe(0);
  }
});

test("on a phone, a long filter keeps its buttons in view", async ({ shop, visit }) => {
  const { path } = await shop.category("A");
  const all = [1, 2, 3, 4].map((at_least) => ({ field: "price", at_least }));
  const page = await visit(`${path}?where=${JSON.stringify({ all })}`, "Maya", PHONE);
  await expect(button(page, "Select the matches")).toBeInViewport({ ratio: 1 });
});
