// Holds Endcap against the platform's own storefront API.

import { expect } from "@playwright/test";
import type { Shop } from "../tests/support/shop";
import type { Json, Listing, Platform } from "./platforms/platform";

const amount = (text: string | null) => (text === null ? null : Number(text));

/** A product costs the least of the variants that can be bought, else of all. */
function cardOf({ name, currency, variants }: Listing) {
  const priced = variants.filter(({ price }) => price !== null);
  const available = priced.filter(({ inStock }) => inStock);
  const offers = available.length > 0 ? available : priced;
  const price = offers.length > 0 ? Math.min(...offers.map((offer) => offer.price!)) : null;
  const compareAts = offers
    .filter((offer) => offer.price === price)
    .map(({ compareAt }) => compareAt);
  return {
    ...{ name, currency, price },
    compareAt: price === null ? [null] : compareAts,
    inStock: variants.some(({ inStock }) => inStock),
    share: variants.filter(({ inStock }) => inStock).length / variants.length,
  };
}

export async function expectAgreement(shop: Shop, platform: Platform) {
  const categories = await platform.categories();
  const own = (await shop.send("GET", "/categories?limit=1000")).items;
  expect(own.map(({ id }: Json) => id).sort()).toEqual(Object.keys(categories).sort());

  for (const market of platform.markets) {
    const query = `limit=1000${market && `&market=${market}`}`;
    const listings = await platform.listings(market);
    const products: Json[] = (await shop.send("GET", `/products?${query}`)).items;
    const published = new Map(
      products.filter((it) => it.published).map((it) => [it.external_id, it]),
    );
    expect([...published.keys()].sort(), market).toEqual(listings.map(({ id }) => id).sort());
    for (const listing of listings) {
      const { compareAt, ...card } = cardOf(listing);
      const { id, name, currency, price, compare_at_price, in_stock, variants_in_stock } =
        published.get(listing.id);
      const where = `${id} in “${market}”`;
      expect(
        { name, currency, price: amount(price), inStock: in_stock, share: variants_in_stock },
        where,
      ).toEqual(card);
      // Variants that cost the same may differ in what they cost before.
      expect(compareAt, where).toContain(amount(compare_at_price));
    }
    for (const [id, members] of Object.entries(categories)) {
      const served: Json[] = (await shop.send("GET", `/categories/${id}/top?${query}`)).items;
      const shown = members.filter((member) => published.has(member));
      expect(served.map((it) => it.external_id).sort(), `${id} in “${market}”`).toEqual(
        shown.sort(),
      );
      for (const { external_id, price } of served)
        expect(price).toBe(published.get(external_id).price);
    }
  }
}

/** Each product's total of a metric, leaving out zeros. */
export async function totals(shop: Shop, metric: string) {
  const { items } = await shop.send("GET", `/leaders?metric=${metric}&period=all&limit=1000`);
  const entries: [string, number][] = items.map(({ id, total }: Json) => [id, Number(total)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== 0));
}
