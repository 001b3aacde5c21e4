import type { Product } from "../api/types";
import { formatPrice } from "../lib/text";
import { discountOf } from "./offer";

/** With the price before it, if it is reduced. */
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
