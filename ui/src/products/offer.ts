import type { Product } from "../api/types";

const SIZE = /size|grö(ß|ss)e|taille|pointure|talla|taglia|maat|tamanho|rozmiar|storlek/i;

/** How much less than its compare-at price a product costs, in whole percent. */
export function discountOf({ price, compare_at_price: before }: Partial<Product>) {
  if (!price || !before || Number(before) <= Number(price)) return 0;
  // Rounding must not turn a small discount into 0%, or a large one into 100%.
  const percent = Math.round((1 - Number(price) / Number(before)) * 100);
  return Number(price) > 0 ? Math.min(Math.max(percent, 1), 99) : 100;
}

/** Returns text such as "2 of 6 sizes" if only some are in stock, in any colour. */
export function partialAvailability({ variants = [] }: Partial<Product>) {
  const size = variants.flatMap(({ options }) => Object.keys(options)).find((o) => SIZE.test(o));
  const keys = variants.map(({ options }, nth) => (size ? options[size] : nth));
  const all = new Set(keys).size;
  const left = new Set(keys.filter((_, nth) => variants[nth]?.in_stock)).size;
  return left > 0 && left < all ? `${left} of ${all} ${size ? "sizes" : "variants"}` : undefined;
}
