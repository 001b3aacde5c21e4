import type { Page } from "@playwright/test";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { serve } from "./support/server";
import { alerts, button, card, field, shows } from "./support/screen";
import { numbered, Shop } from "./support/shop";
import { expect, PASSWORD, test } from "./support/test";

const addSweden = (shop: Shop) =>
  shop.send("PUT", "/markets/se", { name: "Sweden", currency: "SEK" });

const marketsOf = async (shop: Shop, id: string) =>
  (await shop.send("GET", `/products/${encodeURIComponent(id)}`)).markets;

const dialog = (page: Page, name: string) => page.getByRole("dialog", { name, exact: true });

test("markets are added, renamed and deleted, and a shop without any has no choice", async ({
  shop,
  visit,
}) => {
  const category = await shop.category("A");
  const page = await visit(`${category.path}?order=served`);
  await shows(page, "A");
  await expect(field(page, "Market")).toHaveCount(0);

  await page.goto("/catalog");
  await button(page, "Markets").click();
  async function add(name: string) {
    await button(page, "New market").click();
    await field(page, "Name").fill(name);
    await field(page, "ID").fill("no");
    await field(page, "Currency").fill("nok");
    await button(page, "Add").click();
  }
  await add("Norway");
  const rows = dialog(page, "Markets").getByRole("listitem");
  await expect(rows).toHaveText(["Norwayno · NOK"]);
  await add("Nowhere");
  await alerts(page, "“Norway” has that ID");
  await button(page, "Cancel").click();

  await button(page, "Rename Norway").click();
  await field(page, "Name").fill("Norge");
  await button(page, "Save").click();
  await expect(rows).toContainText(["Norge"]);
  await button(page, "Delete Norge").click();
  await button(page, "Delete").click();
  await expect(dialog(page, "Markets")).toContainText("no markets yet");

  await page.goto(`${category.path}?order=served&market=no`);
  await expect(page.getByText("There is no market “no”")).toBeVisible();
  await field(page, "Market").selectOption("The shop's own");
  await shows(page, "A");
});

test("shoppers' view shows a market, now and as it was, and keeps it in the address", async ({
  shop,
  visit,
}) => {
  await addSweden(shop);
  const category = await shop.category("ABC");
  const products = [
    { id: category.sku("A"), published: false },
    { id: category.sku("B"), price: "99" },
  ];
  await shop.send("PATCH", "/products?market=se", { products });

  const page = await visit(category.path);
  await button(page, "As shoppers see it").click();
  await field(page, "Market").selectOption("Sweden");
  await shows(page, "BC");
  await page.reload();
  await expect(card(page, "B")).toContainText(/SEK\s99\.00/);

  await shop.send("PATCH", "/products?market=se", {
    products: [{ id: category.sku("C"), published: false }],
  });
  await shows(page, "B");
  await button(page, "Arranged").click();
  await shows(page, "ABC");
  await expect(field(page, "Market")).toHaveCount(0);

  await page.goto(`${category.path}?market=se&at=${new Date().toISOString()}`);
  await shows(page, "B");
});

test("a sheet edits a market's fields, and history words them", async ({ shop, visit }) => {
  await addSweden(shop);
  const category = await shop.category("A");
  const id = category.sku("A");
  const [small, medium] = [`${category.id}.S`, `${category.id}.M`];
  const variants = [
    { sku: small, price: "30", options: { Size: "S" } },
    { sku: medium, price: "30", options: { Size: "M" } },
  ];
  await shop.send("PATCH", "/products", { products: [{ id, variants }] });

  const page = await visit(category.path);
  await card(page, "A").dblclick();
  const row = page.getByRole("list", { name: "Markets" }).getByRole("listitem");
  await expect(row).toContainText("As the shop's own");
  const form = dialog(page, "A in Sweden");
  const prices = field(form, "Price (SEK)");
  async function save() {
    await button(form, "Save").click();
    await expect(form).toBeHidden();
  }

  await button(page, "Edit in Sweden").click();
  await expect(prices.nth(1)).toHaveAttribute("placeholder", "€30.00");
  await field(form, "Name").fill("Skjorta");
  await prices.nth(0).fill("300");
  await prices.nth(1).fill("349,50");
  await button(form, "Save").click();
  await alerts(page, "not both");
  await prices.nth(0).fill("");
  await field(form, "Stock").nth(2).selectOption("Sold out");
  await save();
  await expect(row).toContainText(/“Skjorta” · SEK\s349\.50 · 1 variant sold out/);

  // Emptying a variant's price must not take the whole product's new one with it.
  await button(page, "Edit in Sweden").click();
  await field(form, "Name").fill("");
  await prices.nth(0).fill("300");
  await prices.nth(1).fill("");
  await save();
  expect(await marketsOf(shop, id)).toEqual({
    se: { price: "300", currency: "SEK", variants: { [medium]: { in_stock: false } } },
  });

  await page.goto("/history");
  await expect(page.getByRole("main")).toContainText("Sweden, name: Skjorta → the shop's own");
  await expect(page.getByRole("main")).toContainText(
    `Sweden, ${medium}, in stock: the shop's own → no`,
  );
});

test("a file fills a market, and leaves the shop's own as it is", async ({ shop, visit }) => {
  await addSweden(shop);
  const category = await shop.category("AB");
  const page = await visit(`/import?category=${category.id}`);
  const buffer = Buffer.from(`sku,name,price\n${category.sku("B")},Bord,450\nstranger,Okänd,5\n`);
  await page.locator("[type=file]").setInputFiles({ name: "se.csv", mimeType: "text/csv", buffer });
  await field(page, "The file is the whole catalog").check();
  await field(page, "Market").selectOption("Sweden");
  await expect(field(page, "The file is the whole catalog")).toHaveCount(0);
  await expect(page.getByText("Sweden, price: the shop's own → 450")).toBeVisible();
  await button(page, "Confirm import").click();
  await alerts(page, "0 new products, 1 updated");
  expect(await category.top("&market=se")).toEqual(["A", "Bord"]);
  await category.serves("AB");
});

test("the example storefront filters, counts, sorts and pages, in one request each", async ({
  browser,
  playwright,
}) => {
  const html = await readFile(new URL("../../docs/storefront.html", import.meta.url));
  const host = createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end(html),
  );
  await once(host.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(host.address() as AddressInfo).port}`;
  // Endcap must know the page's origin when it starts, so this test has a shop of its own.
  const { setupLink, stop } = await serve({ ENDCAP_CORS_ORIGINS: origin });
  const page = await browser.newPage();
  try {
    const shop = new Shop(await playwright.request.newContext({ baseURL: setupLink.origin }));
    await shop.send("POST", "/setup", {
      secret: setupLink.hash.slice(1),
      name: "Owner",
      password: PASSWORD,
    });
    const { token } = await shop.send("POST", "/tokens", { name: "Page", role: "storefront" });
    const category = await shop.category(numbered(30));
    const products = numbered(30).map((name, nth) => ({
      id: category.sku(name),
      attributes: { brand: nth < 4 ? "<b>Bold</b>" : "Plain" },
      variants: [
        {
          sku: name,
          price: `${nth + 1}`,
          in_stock: nth !== 1,
          options: { Size: nth % 2 ? "M" : "S" },
        },
      ],
    }));
    await shop.send("PATCH", "/products", { products });
    await addSweden(shop);
    await shop.send("PATCH", "/products?market=se", {
      products: [{ id: category.sku("Item 3"), name: "<i>Tre</i>", price: "35" }],
    });

    let requests = 0;
    page.on("request", (request) => {
      if (request.method() === "GET" && request.url().includes("/top?")) requests++;
    });
    await page.goto(
      `${origin}/#endcap=${setupLink.origin}&token=${token}&category=${category.id}&markets=se`,
    );
    const names = page.locator("li strong");
    await expect(names).toHaveText(numbered(24));
    requests = 0;
    await button(page, "Next").click();
    await expect(page.locator("nav")).toContainText("25–30 of 30");
    await field(page, "<b>Bold</b> (4)").click();
    await expect(names).toHaveText(numbered(4));
    await expect(field(page, "In stock (3)")).toBeVisible();
    await field(page, "S (2)").click();
    await page.getByLabel("Sort").selectOption("Highest price");
    await expect(names).toHaveText(["Item 3", "Item 1"]);
    expect(requests).toBe(4);

    await page.getByLabel("From").fill("2");
    await page.keyboard.press("Tab");
    await expect(names).toHaveText(["Item 3"]);
    await page.getByLabel("Market").selectOption("se");
    await expect(names).toHaveText(["<i>Tre</i>", "Item 1"]);
    await expect(page.locator("li").first()).toContainText("35 SEK");
    await category.change({ op: "hide", products: [category.sku("Item 1")] });
    await expect(names).toHaveText(["<i>Tre</i>"]);
  } finally {
    await page.close();
    host.close();
    await stop();
  }
});
