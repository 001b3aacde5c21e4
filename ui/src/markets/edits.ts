/** Converts between a product's fields in a market and a form, in which blank is the shop's own. */

import type { MarketFields, Schemas } from "../api/types";
import { readPrice } from "../lib/price";

type Offer = Schemas["Offer"];
type Changed = Partial<Record<string, string>>;

const OFFER_FIELDS = { price: "price", compare_at_price: "compare-at price", in_stock: "stock" };

/** The form's name for a field of a variant or, without a SKU, of the whole product. */
export const keyOf = (field: keyof Offer, sku?: string) => (sku ? `${field} ${sku}` : field);

const offerValues = (offer: Offer = {}, sku?: string): [string, string][] => [
  [keyOf("price", sku), offer.price ?? ""],
  [keyOf("compare_at_price", sku), offer.compare_at_price ?? ""],
  [keyOf("in_stock", sku), String(offer.in_stock ?? "")],
];

export const toValues = (fields: MarketFields, skus: string[]): Record<string, string> => ({
  name: fields.name ?? "",
  url: fields.url ?? "",
  published: String(fields.published ?? ""),
  ...Object.fromEntries([
    ...offerValues(fields),
    ...skus.flatMap((sku) => offerValues(fields.variants?.[sku], sku)),
  ]),
});

/** An unedited field is omitted from the request, and an emptied one is sent as null. */
const read = <T>(text: string | undefined, parse: (text: string) => T) =>
  text === undefined ? undefined : text.trim() ? parse(text.trim()) : null;

const isTrue = (text: string) => text === "true";

const readOffer = (changed: Changed, currency: string, sku?: string): Offer => ({
  price: read(changed[keyOf("price", sku)], (text) => readPrice(text, currency)),
  compare_at_price: read(changed[keyOf("compare_at_price", sku)], (text) =>
    readPrice(text, currency),
  ),
  in_stock: read(changed[keyOf("in_stock", sku)], isTrue),
});

const isEdited = (edit: object) => Object.values(edit).some((value) => value !== undefined);

/** Returns the edit to the whole product, if any, and those to its variants, to send in that order. */
export function toEdits(changed: Changed, skus: string[], currency: string) {
  const whole = {
    name: read(changed.name, String),
    url: read(changed.url, String),
    published: read(changed.published, isTrue),
    ...readOffer(changed, currency),
  };
  const variants = skus.map((sku) => ({ sku, offer: readOffer(changed, currency, sku) }));
  // Writing a field for the whole product clears it for the variants, and the other way round.
  for (const field of Object.keys(OFFER_FIELDS) as (keyof Offer)[]) {
    if ((whole[field] ?? null) === null) continue;
    if (variants.some(({ offer }) => (offer[field] ?? null) !== null)) {
      throw new Error(
        `Set the ${OFFER_FIELDS[field]} for the whole product or for its variants, not both`,
      );
    }
    for (const { offer } of variants) delete offer[field];
  }
  return {
    whole: isEdited(whole) ? whole : undefined,
    variants: variants.flatMap(({ sku, offer }) => (isEdited(offer) ? { sku, ...offer } : [])),
  };
}
