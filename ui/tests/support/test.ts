import {
  test as base,
  expect,
  type BrowserContext,
  type BrowserContextOptions,
  type Page,
} from "@playwright/test";
import { serve } from "./server";
import { Shop } from "./shop";

export const PASSWORD = "a long password";

const PEOPLE = { Root: "admin", Maya: "merchandiser", Jonas: "merchandiser", Ada: "auditor" };
type Person = keyof typeof PEOPLE;

interface Site {
  baseURL: string;
  shop: Shop;
  without: Awaited<ReturnType<typeof serve>>["without"];
  cookies: Record<string, Awaited<ReturnType<BrowserContext["cookies"]>>>;
}

interface Fixtures {
  shop: Shop;
  /** Opens a path in a browser of this person's own, signed in. */
  visit: (path: string, person?: Person, options?: BrowserContextOptions) => Promise<Page>;
}

export const test = base.extend<Fixtures, { site: Site; settings: Record<string, string> }>({
  settings: [{}, { scope: "worker" }],

  site: [
    async ({ playwright, settings }, use) => {
      const { setupLink, stop, without } = await serve(settings);
      const baseURL = setupLink.origin;
      const admin = await playwright.request.newContext({ baseURL });
      const shop = new Shop(admin);
      const secret = setupLink.hash.slice(1);
      await shop.send("POST", "/setup", { secret, name: "Owner", password: PASSWORD });

      const cookies: Site["cookies"] = {};
      for (const [name, role] of Object.entries(PEOPLE)) {
        await shop.send("POST", "/users", { name, role, password: PASSWORD });
        const own = await playwright.request.newContext({ baseURL });
        await own.post("/v1/session", { data: { name, password: PASSWORD } });
        cookies[name] = (await own.storageState()).cookies;
      }
      await use({ baseURL, shop, without, cookies });
      await stop();
    },
    { scope: "worker", timeout: 300_000 },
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
      });
      await page.context().addCookies(site.cookies[person]);
      await page.goto(path);
      return page;
    });
    for (const page of pages) await page.context().close();
    expect(faults).toEqual([]);
  },
});

export { expect };
