import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { nginx } from "./support/proxy";
import { dateIn, typeDate } from "./support/input";
import {
  alerts,
  button,
  card,
  drag,
  field,
  hasNoAlert,
  pauseRequests,
  link,
  shows,
} from "./support/screen";
import { expect, PASSWORD, test } from "./support/test";

const TOO_MANY = { status: 429, json: { code: "too_many_requests" } };

test("an outage of Redis shows on every page, and goes when it is over", async ({
  site,
  shop,
  visit,
}) => {
  const category = await shop.category("AB");
  const [health, board] = [
    await visit(`/health?find=${category.id}`, "Root"),
    await visit(category.path),
  ];
  const redis = health.getByRole("table", { name: "Stores" }).getByRole("row", { name: /^Redis/ });
  const row = health.getByRole("table", { name: "Health" }).locator("tbody tr").first();
  await expect(redis).toContainText("Reachable");
  await site.whileStopped("redis", async () => {
    await expect(redis).toContainText("Unreachable");
    await expect(row).toContainText("Unreachable");
    await alerts(board, "Redis cannot be reached");
    await drag(board, "B", "before", "A");
    await category.serves("BA");
  });
  await expect(redis).toContainText("Reachable");
  await expect(row).toContainText(/In step|Not loaded/);
  await hasNoAlert(board);
});

test("through an outage of Postgres, pages say so, keep work and recover", async ({
  site,
  shop,
  visit,
}) => {
  const category = await shop.category("AB");
  const [health, board] = [await visit("/health", "Root"), await visit(category.path)];
  const postgres = health.getByRole("row", { name: /^Postgres/ });
  await expect(postgres).toContainText("Reachable");
  await shows(board, "AB");
  let late = board;
  await site.whileStopped("postgres", async () => {
    await expect(postgres).toContainText("Unreachable");
    await expect(health.getByText("In step")).toHaveCount(0);
    await drag(board, "B", "before", "A");
    await alerts(board, /database cannot be reached. 1 change will be saved/);
    late = await visit(category.path, "Jonas");
    await alerts(late, "cannot be reached");
  });
  await expect(postgres).toContainText("Reachable");
  await shows(late, "BA");
  await hasNoAlert(board);
});

test("a store that answers but cannot work is shown so, with the cause", async ({ visit }) => {
  const page = await visit("/health", "Root");
  for (const [store, name, banner] of [
    ["redis", /^Redis/, "Redis is not working"],
    ["postgres", /^Postgres/, "The database is not working"],
  ] as const) {
    const row = page.getByRole("table", { name: "Stores" }).getByRole("row", { name });
    const json = { postgres: true, redis: true, [`${store}_trouble`]: "it is out of memory" };
    await page.route("**/readyz", (route) => route.fulfill({ json }));
    await expect(row).toContainText(/It is out of memory\.\s*Not working/);
    await alerts(page, banner);
    await page.unroute("**/readyz");
    await expect(row).toContainText("Reachable");
    await hasNoAlert(page);
  }
});

test("a report and the feed say that Endcap is busy, and try again", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const page = await visit(category.path);
  const [report, feed] = [/\/v1\/history/, /\/v1\/feed/];
  for (const url of [report, feed]) await page.route(url, (route) => route.fulfill(TOO_MANY));
  await page.goto(`${category.path}/history`);
  await alerts(page, /did not load.*busy with other reports/);
  await alerts(page, /Endcap is busy.*may be out of date/);
  await page.unroute(report);
  await expect(page.locator(".change")).toHaveCount(3);
  await page.unroute(feed);
  await hasNoAlert(page);
  await category.change({ op: "move", products: [category.sku("B")], to: "top" });
  await expect(page.locator(".change")).toHaveCount(4);
});

test("a move that meets a busy server is sent again", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const page = await visit(category.path);
  await page.route("**/changes", (route) => route.fulfill(TOO_MANY), { times: 1 });
  await drag(page, "B", "before", "A");
  await category.serves("BA");
});

test("a hidden tab catches up when it is shown", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const page = await visit(category.path);
  await shows(page, "ABC");
  // A headless browser never hides a tab, so the page is told what a real one would tell it.
  const become = (visibilityState: string) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "visibilityState", { value, configurable: true });
      Object.defineProperty(document, "hidden", { value: value === "hidden", configurable: true });
      document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
    }, visibilityState);
  await become("hidden");
  await category.change({ op: "move", products: [category.sku("C")], to: "top" });
  await become("visible");
  await shows(page, "CAB");
  await category.change({ op: "move", products: [category.sku("B")], to: "top" });
  await shows(page, "BCA");
});

test("old rows do not stay under a new filter that is slow to answer", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const page = await visit(`${category.path}/history`);
  await expect(page.locator(".change")).toHaveCount(3);
  let release = await pauseRequests(page, /action=add/);
  await field(page, "Action").selectOption("add");
  await expect(page.getByRole("progressbar")).toBeVisible();
  await expect(page.locator(".change")).toHaveCount(0);
  release();
  await expect(page.locator(".change")).toHaveCount(1);

  await link(page, "Products").click();
  await shows(page, "AB");
  release = await pauseRequests(page, /q=nothing/);
  await field(page, "Find a name or SKU").fill("nothing");
  await shows(page, "");
  release();
  await expect(page.getByText("No product matches")).toBeVisible();
});

test("filters live in the address alone", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  const page = await visit(category.path);
  for (const [tab, label, text] of [
    ["History", "From", "2020-01-01"],
    ["Compare", "Later", "2020-01-01T09:00:00"],
    ["Products", "Find a name or SKU", "wool"],
  ]) {
    const isDate = tab !== "Products";
    const input = isDate ? dateIn(page, label) : field(page, label);
    await link(page.getByRole("main"), tab).click();
    await (isDate ? typeDate(page, label, text) : input.pressSequentially(text));
    await page.reload();
    await expect(input).toHaveValue(text);
    await link(page.getByRole("main"), tab).click();
    await expect(input).toHaveValue("");
  }
});

test("versions are compared, and a bad link is explained", async ({ shop, visit }) => {
  const category = await shop.category("AB");
  await category.change({ op: "move", products: [category.sku("B")], to: "top" });
  const page = await visit(`${category.path}/compare?from=2&to=3`);
  await shows(page.getByRole("list", { name: "Earlier order" }), "AB");
  await shows(page.getByRole("list", { name: "Later order" }), "BA");

  for (const [path, bad] of [
    ["/history?first=", "2026-02-30"],
    ["/leaders?period=", "fortnight"],
    ["/exposure?date=", "soon"],
    [`${category.path}/compare?from=`, "x"],
    [`${category.path}?at=`, "2026-12-10T09:0"],
  ]) {
    await category.signal("sales", { A: 1 });
    await page.goto(path + encodeURIComponent(bad));
    await alerts(page, `“${bad}” is not`);
  }
  await button(page, "Open the page without it").click();
  await shows(page, "BA");
});

test("pictures come from another origin, and a broken one leaves a placeholder", async ({
  shop,
  visit,
}) => {
  const pictures = createServer(({ url }, answer) => {
    answer.writeHead(url === "/good" ? 200 : 404, { "Content-Type": "image/svg+xml" });
    answer.end(
      url === "/good" ? '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>' : "",
    );
  });
  await once(pictures.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${(pictures.address() as AddressInfo).port}`;
  const category = await shop.category(["good", "gone"]);
  const products = ["good", "gone"].map((name) => ({
    id: category.sku(name),
    image_url: `${origin}/${name}`,
  }));
  await shop.send("PATCH", "/products", { products });
  const page = await visit(category.path);
  await expect(card(page, "good").locator("img")).toHaveJSProperty("naturalWidth", 9);
  await expect(card(page, "gone").locator(".picture > svg")).toBeVisible();
  pictures.close();
});

test("signing in, a move and the feed work behind nginx with TLS", async ({
  site,
  shop,
  browser,
}) => {
  const category = await shop.category("ABC");
  const proxy = await nginx(site.baseURL);
  const context = await browser.newContext({ ignoreHTTPSErrors: true });
  try {
    const page = await context.newPage();
    await page.goto(proxy.url + category.path);
    await field(page, "Name").fill("Jonas");
    await field(page, "Password").fill(PASSWORD);
    await button(page, "Sign in").click();
    await drag(page, "C", "before", "A");
    await category.serves("CAB");
    await expect(page.getByText(/Jonas moved C/)).toBeVisible();
    await category.change({ op: "move", products: [category.sku("B")], to: "top" });
    await shows(page, "BCA");
  } finally {
    await context.close();
    await proxy.stop();
  }
});

test("the catalog follows a product that is in no category", async ({ shop, visit }) => {
  await shop.send("PUT", "/products/loner", { name: "Loner", price: "1.00" });
  const page = await visit("/catalog?find=loner");
  await button(page, "Edit Loner").click();
  await shop.send("PUT", "/products/loner", { price: "2.00" });
  await expect(field(page, "Price")).toHaveValue("2.00");
  await button(page, "Cancel").click();
  await expect(page.getByRole("row", { name: "Loner" })).toContainText("2.00");
});

test("a change that is made while a page first loads still shows", async ({ shop, visit }) => {
  const category = await shop.category("ABC");
  const page = await visit("/");
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  let reads = 0;
  await page.route(`**${category.path}/products?*`, async (route) => {
    const response = await route.fetch();
    reads++;
    await released;
    await route.fulfill({ response });
  });
  await page.goto(category.path);
  await expect.poll(() => reads).toBeGreaterThan(0);
  await category.change({ op: "remove", products: [category.sku("C")] });
  await expect(page.locator(".page-note")).toHaveText("2 products");
  release();
  await shows(page, "AB");
});
