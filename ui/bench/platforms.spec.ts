// A first pull from each real platform beside merely paging through its API, and what pulls cost it when idle.

import { expect, test } from "@playwright/test";
import { setTimeout as sleep } from "node:timers/promises";
import { openSite } from "../tests/support/site";
import { PLATFORMS, pulled } from "../trials/platforms";

const PRODUCTS = Number(process.env.PRODUCTS ?? 2000);
const CATEGORIES = 20;
const IDLE_SECONDS = Number(process.env.IDLE_SECONDS ?? 400);

async function seconds(work: () => Promise<unknown>) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

for (const [name, start] of Object.entries(PLATFORMS)) {
  test(`pulling ${PRODUCTS} products from ${name}`, async ({ playwright }) => {
    const platform = await start();
    const idle = await openSite(playwright.request, {});
    try {
      const handles = Array.from({ length: PRODUCTS }, (_, nth) => `p${nth}`);
      await platform.addProducts(handles);
      // Most products are in two categories.
      for (let n = 0; n < CATEGORIES; n++) {
        const isMember = (_: string, nth: number) =>
          nth % CATEGORIES === n || nth % (CATEGORIES - 1) === n;
        await platform.setMembers(`c${n}`, handles.filter(isMember));
      }
      async function page() {
        for (const market of platform.markets) await platform.listings(market);
        await platform.categories();
      }
      // The first pass warms the platform up.
      await page();
      const paging = await seconds(page);
      const pull = await seconds(async () =>
        expect((await idle.run(["sync"], platform.settings)).ok).toBe(true),
      );

      const site = await openSite(playwright.request, platform.settings);
      await pulled(site.shop);
      const before = platform.process.cpuSeconds();
      await sleep(IDLE_SECONDS * 1000);
      const share = (platform.process.cpuSeconds() - before) / IDLE_SECONDS;
      const { products } = await pulled(site.shop);
      await site.stop();
      expect(products.error).toBeNull();
      console.log(
        `${name}: paging ${paging.toFixed(1)} s; first pull ${pull.toFixed(1)} s, ${(pull / paging).toFixed(2)} times as long; ` +
          `idle, ${(100 * share).toFixed(1)}% of one core`,
      );
    } finally {
      await idle.stop();
      await platform.process.stop();
    }
  });
}
