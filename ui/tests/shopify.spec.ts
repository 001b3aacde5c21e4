import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { alerts, announces, button, card, choose, link, shows, submit } from "./support/screen";
import type { Shop } from "./support/shop";
import { expect, test as base } from "./support/test";

let standIn: string;

const test = base.extend({
  settings: [
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const child = spawn("node", [resolve(import.meta.dirname, "../../tests/shopify/server.js")]);
      [standIn] = await once(createInterface(child.stdout), "line");
      await use({ SHOPIFY_SHOP: standIn, SHOPIFY_ACCESS_TOKEN: "shpat_a-permanent-token" });
      child.kill();
    },
    { scope: "worker" },
  ],
});

async function control(name: string, argument: unknown) {
  const body = JSON.stringify(argument);
  return (await fetch(`${standIn}/control/${name}`, { method: "POST", body })).json();
}

async function pull(shop: Shop) {
  await shop.send("POST", "/shopify/sync", {});
  await expect.poll(async () => (await shop.send("GET", "/shopify")).syncing).toBe(false);
}

/** A collection of new products, whose names are their letters in upper case. */
async function collection(shop: Shop, handle: string, letters: string) {
  await control("addProducts", { products: [...letters] });
  await control("addCollections", [{ handle, members: [...letters] }]);
  await pull(shop);
}

const showing = async (handle: string) => (await control("showing", handle)).join("");

async function isAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(grave.map(({ id }) => id)).toEqual([]);
}

test("an order is previewed, sent, and shown as live or why not", async ({ shop, visit }) => {
  await collection(shop, "gloves", "abcd");
  const page = await visit("/categories/gloves");
  await card(page, "D").click();
  await button(page, "To top").click();
  await shows(page, "DABC");

  await button(page, "Send to the shop…").click();
  await expect(page.getByRole("table", { name: "Moves" }).getByRole("cell")).toHaveText([
    "D d",
    "4",
    "1",
  ]);
  await isAccessible(page);
  expect(await showing("gloves")).toBe("abcd");
  await submit(page);
  await expect(page.getByText(/Live in the shop since/)).toBeVisible();
  expect(await showing("gloves")).toBe("dabc");

  await control("set", { brokenCollections: ["gloves"] });
  await card(page, "A").click();
  await button(page, "Hide (last in Shopify)").click();
  await announces(page, "Shopify cannot hide a product");
  await expect(page.getByText("Not live in the shop")).toBeVisible();
  await expect(page.getByText("Shopify failed: Internal error.")).toBeVisible();
  await control("set", { brokenCollections: [] });
  await expect(page.getByText(/Live in the shop since/)).toBeVisible();
  expect(await showing("gloves")).toBe("dbca");

  await control("setMembers", { collection: "gloves", members: [..."adbc"] });
  await pull(shop);
  await expect(page.getByText("Someone reordered this collection in Shopify")).toBeVisible();

  const audit = await visit("/categories/gloves", "Ada");
  await link(audit.getByRole("main"), "History").click();
  await link(audit, "Deliveries").click();
  const outcomes = audit.getByRole("row").filter({ hasText: "Version" }).locator("td:last-child");
  await expect(outcomes).toHaveText([
    /put back a reorder/,
    /Went live 1 move/,
    /Failed/,
    /Went live/,
  ]);
  await isAccessible(audit);

  await choose(page, "More for this category", "Stop sending to the shop…");
  await submit(page);
  await expect(page.getByText("Not sent to the shop")).toBeVisible();
  await button(page, "Add products").click();
  await alerts(page, "Shopify decides which products it has");
});

test("the shop's present order can be taken instead", async ({ shop, visit }) => {
  await collection(shop, "skis", "efg");
  await control("setMembers", { collection: "skis", members: [..."gfe"] });
  const page = await visit("/categories/skis");
  await button(page, "Send to the shop…").click();
  await page.getByRole("dialog").getByText("Take the shop's order").click();
  await submit(page);
  await shows(page, "GFE");
  await expect(page.getByText(/Live in the shop since/)).toBeVisible();
  expect(await showing("skis")).toBe("gfe");
});

test("every way of hiding says that Shopify still shows the product", async ({ shop, visit }) => {
  await collection(shop, "caps", "nop");
  await shop.send("PUT", "/categories/caps", { push: true });
  const where = encodeURIComponent(JSON.stringify({ field: "in_stock", is: true }));
  const page = await visit(`/categories/caps?where=${where}`);
  await button(page, "All that match…").click();
  await page.getByLabel("What to do").selectOption("Hide them");
  await expect(page.getByRole("dialog")).toContainText("Shopify cannot hide a product");
  await submit(page);
  await announces(page, "Shopify cannot hide a product");

  await choose(page, "More for this category", "Settings…");
  await page.getByLabel("Sold-out products").selectOption("hide");
  await expect(page.getByRole("dialog")).toContainText("Shopify cannot hide a product");
});

test("the Shop page tells each part's state, and asks before mass removals", async ({
  shop,
  visit,
}) => {
  await collection(shop, "hats", "hijklm");
  const page = await visit("/shopify");
  const orders = page.getByRole("row").filter({ hasText: "Orders" });
  await expect(orders).toContainText("Synced at");

  await control("set", { customerData: false });
  await control("deleteProducts", [..."hijk"]);
  await button(page, "Sync now").click();
  await expect(orders).toContainText("enable protected customer data");
  await expect(page.getByText("Shopify no longer has 4 products")).toBeVisible();
  await isAccessible(page);
  await button(page, "Remove them…").click();
  await submit(page);
  await expect(page.getByText("Shopify no longer has")).toBeHidden();
  await link(page.getByRole("table", { name: "To the shop" }), "HATS").click();
  await shows(page, "LM");

  const audit = await visit("/shop", "Ada");
  await expect(audit.getByRole("table", { name: "To the shop" })).toBeVisible();
  await expect(audit.getByRole("main").getByRole("button")).toHaveCount(0);
});
