/** How long a category takes to open, at 100 products and at 100,000. */

import type { Page } from "@playwright/test";
import { board, card } from "../tests/support/screen";
import { numbered } from "../tests/support/shop";
import { expect, test } from "../tests/support/test";

const SIZES = [100, 100_000];
const ROUNDS = 15;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** From the start of a page load to the frame after the first cards are in the page. */
async function timeOpening(page: Page, path: string) {
  await page.goto(path);
  const opened = () => performance.getEntriesByName("opened")[0]?.startTime;
  return (await page.waitForFunction(opened, null, { polling: 200 })).jsonValue();
}

function markOpening() {
  new MutationObserver((_, observer) => {
    if (!document.querySelector("[data-product]")) return;
    observer.disconnect();
    requestAnimationFrame(() => performance.mark("opened"));
  }).observe(document, { childList: true, subtree: true });
}

/** At the top, in the middle and at the end. */
async function mostCards(page: Page, size: number) {
  let most = 0;
  for (const share of [0, 0.5, 1]) {
    await board(page).evaluate((shelf, by) => shelf.scrollTo(0, by * shelf.scrollHeight), share);
    await card(page, `Item ${Math.max(1, share * size)}`).waitFor();
    most = Math.max(most, await page.locator(".card").count());
  }
  return most;
}

test("opening a category", async ({ shop, visit }) => {
  const runs = [];
  for (const size of SIZES) {
    runs.push({ size, category: await shop.category(numbered(size)), times: [] as number[] });
  }
  const page = await visit("/");
  await page.addInitScript(markOpening);
  // The sizes take turns, so that both meet the same noise. The first round only warms up.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const { category, times } of runs) {
      const ms = await timeOpening(page, category.path);
      if (round > 0) times.push(ms);
    }
  }

  const results = [];
  for (const { size, category, times } of runs) {
    await page.goto(category.path);
    await card(page, "Item 1").waitFor();
    results.push({
      products: size,
      "median ms": Math.round(median(times)),
      "slowest ms": Math.round(Math.max(...times)),
      "most cards": await mostCards(page, size),
    });
  }
  const [small, large] = results;
  const ratio = large["median ms"] / small["median ms"];
  console.table(results);
  console.log(`The large one takes ${ratio.toFixed(2)} times as long.`);
  expect(ratio).toBeLessThanOrEqual(2);
  expect(large["most cards"]).toBeLessThan(200);
});
