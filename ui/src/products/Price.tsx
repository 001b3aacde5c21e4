import type { Product } from "../api/types";
import { formatPrice } from "../lib/text";
import { discountOf } from "./offer";

/** Shows a price, followed by the struck-out former price if it is discounted. */
export function Price({ product }: { product: Partial<Product> }) {
  const before = { price: product.compare_at_price, currency: product.currency };
  return (
    <>
      {formatPrice(product)}
      {discountOf(product) > 0 && (
        <>
          <span className="visually-hidden">, was</span>{" "}
          <s className="muted">{formatPrice(before)}</s>
        </>
      )}
    </>
  );
}
