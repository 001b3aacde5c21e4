/** How long each screen takes to load whole. `cargo bench --bench speed -- screens` gives it a year-old shop. */

import { expect, test } from "@playwright/test";

const SCREENS = [
  "/",
  "/categories/c0",
  "/categories/c40",
  "/categories/c0/campaigns",
  "/categories/c0/leaders",
  "/categories/c0/leaders?show=exposure",
  "/categories/c0/history",
  "/categories/c0/compare",
  "/campaigns",
  "/recipes",
  "/recipes/r",
  "/catalog",
  "/leaders",
  "/leaders?show=exposure",
  "/history",
  "/placements",
  "/import",
];
const ROUNDS = 3;

/** Marks the frame after each change to the page. */
function markChanges() {
  new MutationObserver(() => requestAnimationFrame(() => performance.mark("drawn"))).observe(
    document,
    { childList: true, subtree: true },
  );
}

/** The last frame that changed, once the page has been still for a while. */
function lastChange() {
  const last = performance.getEntriesByName("drawn").at(-1)?.startTime;
  return last !== undefined && performance.now() - last > 500 && last;
}

test("opening each screen", async ({ page }) => {
  const { SHOP_URL: url = "", SHOP_COOKIE: cookie = "" } = process.env;
  const [name, value] = cookie.split("=");
  await page.context().addCookies([{ name, value, url }]);
  await page.addInitScript(markChanges);
  // The products' pictures are on a host that does not exist.
  await page.route("https://cdn.example/**", (route) => route.abort());
  const pending = new Set<unknown>();
  page.on("request", (request) => request.url().includes("/v1/feed") || pending.add(request));
  page.on("requestfinished", (request) => pending.delete(request));
  page.on("requestfailed", (request) => pending.delete(request));

  for (const screen of SCREENS) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
      await page.goto(url + screen);
      const settled = async () => pending.size === 0 && page.evaluate(lastChange);
      await expect.poll(settled, { intervals: [250], timeout: 60_000 }).toBeTruthy();
      times.push(Number(await page.evaluate(lastChange)));
      await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
      await expect(page.getByRole("alert")).toHaveCount(0);
    }
    const median = times.toSorted((a, b) => a - b)[ROUNDS >> 1];
    const verdict = median < 1_000 ? "met" : "MISSED";
    console.log(`  ${screen.padEnd(62)} ${median.toFixed(0)} ms  ${verdict} (under 1000)`);
  }
});
