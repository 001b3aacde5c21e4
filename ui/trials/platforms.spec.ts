import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import { button, drag, field, link, shows } from "../tests/support/screen";
import { openSite, type Site } from "../tests/support/site";
import { expectAgreement, totals } from "./oracle";
import { PLATFORMS, pulled } from "./platforms";
import type { Platform } from "./platforms/platform";
import { startRelay } from "./relay";
import { SHOP_URL, startStorefront } from "./storefront";

const SEED = Number(process.env.SEED ?? 1);
const ROUNDS = 3;
const TWO_MINUTES = { timeout: 120_000, intervals: [2000] };
const SHELF = [..."abcd"];
const OTHERS = Array.from({ length: 120 }, (_, nth) => `p${nth}`);

/** The Lehmer generator. It gives a whole number below the bound. */
function seeded(state: number) {
  return (bound: number) => (state = (state * 48_271) % 0x7fff_ffff) % bound;
}

for (const [name, start] of Object.entries(PLATFORMS)) {
  // A platform takes long to start, so its tests share one, and run in this order.
  test.describe.serial(name, () => {
    const [path, prefix] = [`/${name.toLowerCase()}`, name.toUpperCase()];
    let platform: Platform;
    let relay: Awaited<ReturnType<typeof startRelay>>;
    let settings: Record<string, string>;
    let site: Site;

    test.beforeAll(async ({ playwright }) => {
      platform = await start();
      await platform.addProducts([...SHELF, ...OTHERS]);
      await platform.setMembers("shelf", SHELF);
      await platform.setMembers("all", [...SHELF, ...OTHERS]);
      await platform.setMembers("picks", OTHERS.slice(0, 8));
      relay = await startRelay(platform.process.url);
      const url = platform.settings[`${prefix}_URL`]!.replace(platform.process.url, relay.url);
      settings = { ...platform.settings, [`${prefix}_URL`]: url };
      site = await openSite(playwright.request, settings);
    });

    test.afterAll(async () => {
      await site?.stop();
      relay?.stop();
      await platform?.process.stop();
    });

    async function syncNow() {
      await site.shop.send("POST", `${path}/sync`, {});
      return pulled(site.shop);
    }

    const recorded = async () => [
      await site.shop.send("GET", "/history?limit=1"),
      await site.shop.send("GET", "/history/catalog?limit=1"),
      await site.shop.send("GET", "/metrics"),
    ];

    test("a product is dragged first, shown first, ordered, and leads", async ({
      page,
      context,
    }) => {
      await context.addCookies(site.cookies.Maya!);
      await page.goto(site.baseURL);
      await link(page, "Shop").click();
      await expect(page.getByRole("heading", { level: 1 })).toContainText(name);
      await expect(page.getByText(/Synced at/)).toHaveCount(4, { timeout: 60_000 });
      expect((await new AxeBuilder({ page }).withTags("wcag2a").analyze()).violations).toEqual([]);

      await page.goto(`${site.baseURL}/categories/shelf`);
      await expect(page.getByRole("option")).toHaveCount(SHELF.length);
      const before = (await site.shop.send("GET", "/categories/shelf/order")).ids
        .join("")
        .toUpperCase();
      const last = before.at(-1);
      await expect(button(page, "Send to the shop…")).toHaveCount(0);
      await drag(page, last, "before", before[0]);
      await shows(page, last + before.slice(0, -1));

      const market = platform.markets.at(-1)!;
      const storefront = await startStorefront(site, [market]);
      const shopper = await context.newPage();
      const first = shopper.getByRole("listitem").first();
      try {
        await expect(async () => {
          await shopper.goto(`${storefront.url}/categories/shelf`);
          await expect(first).toHaveText(`${last} €20.00`, { timeout: 500 });
        }).toPass({ timeout: 15_000 });
        await expect(first.getByRole("link")).toHaveAttribute(
          "href",
          `${SHOP_URL}/products/${last.toLowerCase()}`,
        );
        await field(shopper, "Market").selectOption(market);
        await button(shopper, "Show").click();
        await expect(first).toHaveText(`${last} SEK 220.00`);
      } finally {
        storefront.stop();
      }

      await platform.order(last.toLowerCase(), 2);
      await link(page, "Shop").click();
      await button(page, "Sync now").click();
      await expect
        .poll(() => totals(site.shop, "sales").catch(() => ({})), TWO_MINUTES)
        .not.toEqual({});
      await page.goto(`${site.baseURL}/leaders`);
      await expect(page.getByRole("region", { name: "Sales" }).getByRole("listitem")).toHaveText([
        `${last}2`,
      ]);
    });

    test("after random edits, every market agrees with the storefront API", async () => {
      const random = seeded(SEED + 1000);
      const living = OTHERS.slice(0, 14);
      const anyOf = <T>(all: T[]) => all[random(all.length)]!;
      const some = () => living.filter(() => random(2) === 0);
      const [onSale, drafts] = [new Set<string>(), new Set<string>()];
      const toggle = (set: Set<string>, handle: string) => !set.delete(handle) && !!set.add(handle);
      const edits = [
        (handle: string) => platform.setStock(handle, 0, anyOf([0, 0, 5])),
        (handle: string) => platform.setStock(handle, 1, anyOf([0, 5])),
        (handle: string) => platform.setPrice(handle, random(2), 10 + random(30)),
        (handle: string) => platform.setSale(handle, toggle(onSale, handle)),
        (handle: string) =>
          platform.setSale([...onSale][0] ?? handle, toggle(onSale, [...onSale][0] ?? handle)),
        (handle: string) => platform.setDraft(handle, toggle(drafts, handle)),
        (handle: string) => platform.rename(handle, `“${handle}” <№${random(99)}> & co`),
        (handle: string) => platform.withdraw(handle),
        () => platform.setMembers(anyOf(["picks", "new"]), some()),
      ];
      for (let round = 1; round <= ROUNDS; round++) {
        // Every kind of edit is made in each round, and then a few more.
        for (const edit of [...edits, ...edits.map(() => anyOf(edits))]) await edit(anyOf(living));
        const [deleted] = living.splice(random(living.length), 1);
        onSale.delete(deleted!);
        await platform.deleteProduct(deleted!);
        if (round === ROUNDS) await platform.deleteCategory("picks");
        // Nobody asks for the first round's pull, which must find all of it by itself.
        if (round > 1) expect(await syncNow()).toMatchObject({ held: null, warnings: [] });
        await expect(() => expectAgreement(site.shop, platform)).toPass(
          round > 1 ? { timeout: 10_000 } : TWO_MINUTES,
        );
      }
      const before = await recorded();
      await syncNow();
      expect(await recorded()).toEqual(before);
    });

    test("orders count net of returns, refunds and cancellations, also where no timestamp moves", async () => {
      const before = {
        sales: await totals(site.shop, "sales"),
        revenue: await totals(site.shop, "revenue"),
      };
      const random = seeded(SEED + 2000);
      const order = async (handle: string, units = 2 + random(4)) => ({
        units,
        ...(await platform.order(handle, units)),
      });
      const [returned, refunded] = [await order("p20"), await order("p21")];
      const [repaid, cancelled] = [await order("p22"), await order("p23")];
      const abroad = await platform.order("p25", 1, platform.markets.at(-1));
      await platform.setStock("p26", 1, 3);
      await platform.setStock("p26", 0, 0);
      const last = await platform.order("p26", 3);
      await platform.returnUnit(returned.id);
      await syncNow();
      // Each of these is found by a pull that nobody asked for.
      await platform.refund(refunded.id, 0.25);
      await platform.refund(repaid.id, 1);
      await platform.cancel(cancelled.id);
      await platform.deleteProduct("p20");
      await platform.setStock("p27", 1, 1);
      const soldOut = await platform.order("p27", 1);

      const sales = {
        p20: returned.units - 1,
        p21: refunded.units,

        p25: 1,
        p26: 3,
        p27: 1,
      };
      await expect
        .poll(() => totals(site.shop, "sales"), TWO_MINUTES)
        .toEqual({ ...before.sales, ...sales });
      await expect
        .poll(() => totals(site.shop, "revenue"), TWO_MINUTES)
        .toEqual({
          ...before.revenue,
          p20: (returned.net / returned.units) * sales.p20,
          ...{ p21: refunded.net * 0.75, p26: last.net, p27: soldOut.net },
        });
      expect(await totals(site.shop, "revenue_sek")).toEqual({ p25: abroad.net });
      await expect(() => expectAgreement(site.shop, platform)).toPass(TWO_MINUTES);
    });

    test("each wrong setting names its cure, and no secret is printed or logged", async () => {
      const key = settings[`${prefix}_API_KEY`]!;
      const mistakes: [Record<string, string>, string][] = [
        [
          { [`${prefix}_API_KEY`]: `${key.slice(0, 30)}0000${key.slice(34)}` },
          `refused ${prefix}_API_KEY`,
        ],
        [{ [`${prefix}_URL`]: `${relay.url}/elsewhere` }, `${prefix}_URL`],
        [{ SHOPIFY_ACCESS_TOKEN: "shpat_other" }, "more than one shop"],
        ...(await platform.mistakes()),
      ];
      for (const [changes, cure] of mistakes) {
        const { ok, text } = await site.run(["sync", "--dry-run"], changes);
        expect([ok, text]).toEqual([false, expect.stringContaining(cure)]);
        expect(text + site.log()).not.toContain(key.slice(34));
      }
      expect(await site.run(["sync"])).toEqual({
        ok: true,
        text: expect.stringContaining("All is in step"),
      });
    });

    test("a platform that stops in mid-pull takes nothing away, and a mass removal waits", async () => {
      test.slow();
      let requests = 0;
      relay.before = () => requests++;
      await site.run(["sync", "--dry-run"]);
      const [half, before] = [Math.floor(requests / 2), await recorded()];
      const served = await site.shop.send("GET", "/categories/all/top?limit=1000");
      requests = 0;
      relay.before = () => ++requests === half && platform.process.kill();
      expect(await site.run(["sync"])).toEqual({
        ok: false,
        text: expect.stringContaining("did not answer"),
      });
      expect((await site.shop.send("GET", "/notices")).items).toContainEqual(
        expect.objectContaining({ kind: "sync_failing" }),
      );
      expect(await recorded()).toEqual(before);
      expect(await site.shop.send("GET", "/categories/all/top?limit=1000")).toEqual(served);

      await platform.process.start();
      await platform.setMembers("all", SHELF);
      const { held, connection } = await syncNow();
      expect([held?.memberships > 100, connection.error]).toEqual([true, null]);
      expect(await site.shop.send("GET", "/categories/all/top?limit=1000")).toEqual(served);
      expect((await site.run(["sync", "--confirm-removals"])).ok).toBe(true);
      await expect(() => expectAgreement(site.shop, platform)).toPass({ timeout: 10_000 });
      expect((await site.run(["verify"])).ok).toBe(true);
    });
  });
}
