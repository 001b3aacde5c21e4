/** The part of a product's form for its variants, from which its own price and stock follow. */

import type { Product, Schemas } from "../api/types";
import { ShowMoreList } from "../kit/states";
import type { useFormEdits } from "../kit/useFormEdits";
import { readPrice } from "../lib/price";
import { Checkbox, Input } from "../kit/fields";

type Variant = Schemas["Variant"];
type Edits<Value extends string | boolean> = ReturnType<typeof useFormEdits<Record<string, Value>>>;

/** The form's name for a variant's field. It survives a feed that adds or reorders variants. */
function keyOf(field: keyof Variant, { sku, options }: Variant, nth: number) {
  const isAnonymous = !sku && Object.keys(options).length === 0;
  return JSON.stringify([field, isAnonymous ? nth : [sku, options]]);
}

export const variantPrices = (variants: Variant[]): Record<string, string> =>
  Object.fromEntries(
    variants.flatMap((variant, nth) =>
      (["price", "compare_at_price"] as const).map((field) => [
        keyOf(field, variant, nth),
        variant[field] ?? "",
      ]),
    ),
  );

/** No variant of a sold-out product can be bought, whatever its own stock. */
export const variantStock = (variants: Variant[], isInStock = true): Record<string, boolean> =>
  Object.fromEntries(
    variants.map((variant, nth) => [
      keyOf("in_stock", variant, nth),
      isInStock && variant.in_stock,
    ]),
  );

interface Props {
  prices: Edits<string>;
  stock: Edits<boolean>;
}

/** Lists every variant, as the API asks, but with only the prices and stock that were edited. */
export function toVariantEdits(product: Product, { prices, stock }: Props, currency: string) {
  if (!prices.isDirty && !stock.isDirty) return undefined;
  return product.variants.map((variant, nth): Schemas["VariantEdit"] => {
    const price = (field: keyof Variant) => {
      const typed = prices.changed[keyOf(field, variant, nth)];
      return typed === undefined ? undefined : readPrice(typed, currency);
    };
    const inStock =
      stock.changed[keyOf("in_stock", variant, nth)] ?? (product.in_stock && variant.in_stock);
    return {
      sku: variant.sku,
      options: variant.options,
      price: price("price"),
      compare_at_price: price("compare_at_price"),
      in_stock: stock.isDirty ? inStock : undefined,
    };
  });
}

export function VariantFields({ variants, prices, stock }: Props & { variants: Variant[] }) {
  return (
    <ShowMoreList items={variants} size={50}>
      {(shown) =>
        shown.map((variant, nth) => (
          <fieldset key={nth} className="variant-fields">
            <legend>
              {Object.values(variant.options).join(" / ") || `Variant ${nth + 1}`}{" "}
              <small>{variant.sku}</small>
            </legend>
            <Input
              label="Price"
              inputMode="decimal"
              {...prices.text(keyOf("price", variant, nth))}
            />
            <Input
              label="Compare-at price"
              inputMode="decimal"
              {...prices.text(keyOf("compare_at_price", variant, nth))}
            />
            <Checkbox label="In stock" {...stock.flag(keyOf("in_stock", variant, nth))} />
          </fieldset>
        ))
      }
    </ShowMoreList>
  );
}
