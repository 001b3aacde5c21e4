import { test as base, expect, type BrowserContextOptions, type Page } from "@playwright/test";
import { Temporal } from "temporal-polyfill";
import { SHOP_ZONE } from "./server";
import type { Shop } from "./shop";
import { openSite, type Person, type Site } from "./site";

export { PASSWORD } from "./site";

interface Fixtures {
  site: Site;
  shop: Shop;
  /** Opens a path in a browser of this person's own, signed in. */
  visit: (path: string, person?: Person, options?: BrowserContextOptions) => Promise<Page>;
}

interface WorkerFixtures {
  settings: Record<string, string>;
  /** A file's tests share a shop, and no other's do, so a file runs alone as it does in the suite. */
  siteOf: (file: string) => Promise<Site>;
}

const LONGEST_TEST_MS = 120_000;

/** At the shop's midnight, recipes run and "this week" may change, so no test may span it. */
async function stayClearOfMidnight() {
  const day = (inMs: number) =>
    Temporal.Now.zonedDateTimeISO(SHOP_ZONE).add({ milliseconds: inMs }).day;
  await expect.poll(() => day(0) === day(LONGEST_TEST_MS), { timeout: 0 }).toBe(true);
}

export const test = base.extend<Fixtures, WorkerFixtures>({
  settings: [{}, { scope: "worker" }],

  siteOf: [
    async ({ playwright, settings }, use) => {
      let open: { file: string; site: Site } | undefined;
      await use(async (file) => {
        if (open?.file !== file) {
          await open?.site.stop();
          open = undefined;
          open = { file, site: await openSite(playwright.request, settings) };
        }
        return open.site;
      });
      await open?.site.stop();
    },
    { scope: "worker", timeout: 300_000 },
  ],

  site: [
    async ({ siteOf }, use, { file }) => {
      const site = await siteOf(file);
      await stayClearOfMidnight();
      await use(site);
    },
    { timeout: 300_000 },
  ],

  baseURL: ({ site }, use) => use(site.baseURL),
  shop: ({ site }, use) => use(site.shop),

  visit: async ({ browser, site }, use) => {
    const pages: Page[] = [];
    const faults: string[] = [];
    await use(async (path, person = "Maya", options) => {
      const page = await (await browser.newContext(options)).newPage();
      pages.push(page);
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (line) => /Security Policy/.test(line.text()) && faults.push(line.text()));
      page.on("request", (request) => {
        const url = request.url();
        const isPicture = request.resourceType() === "image" && url.startsWith("http://127.0.0.1:");
        if (url.startsWith("http") && !url.startsWith(site.baseURL) && !isPicture)
          faults.push(`asked ${url}`);
        if (request.resourceType() === "fetch" && request.headers()["x-endcap-page"] !== "1")
          faults.push(`asked ${url} without X-Endcap-Page`);
      });
      await page.context().addCookies(site.cookies[person]!);
      await page.goto(path);
      return page;
    });
    for (const page of pages) await page.context().close();
    expect(faults).toEqual([]);
  },
});

export { expect };
