import { api, call } from "../api/client";
import type { Market, Product, Schemas } from "../api/types";
import { Input, Select } from "../kit/fields";
import { FormDialog } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { useFormEdits } from "../kit/useFormEdits";
import { formatPrice } from "../lib/text";
import { keyOf, toEdits, toValues } from "./edits";

const STOCK = { true: "In stock", false: "Sold out" };
const PUBLISHED = { true: "Yes", false: "No" };

interface Props {
  product: Product;
  market: Market;
  onClose: () => void;
}

/** Edits what differs about a product in one market. */
export function MarketFieldsDialog({ product, market, onClose }: Props) {
  const fields = product.markets?.[market.id] ?? {};
  const hasVariants = product.variants.length > 1 || Object.keys(fields.variants ?? {}).length > 0;
  // A market knows a variant by its SKU alone.
  const variants = new Map(
    hasVariants ? product.variants.flatMap((it) => (it.sku ? [[it.sku, it] as const] : [])) : [],
  );
  const skus = [...variants.keys()];
  const { values, changed, isDirty, text } = useFormEdits(toValues(fields, skus));

  async function save() {
    const { whole, variants } = toEdits(changed, skus, market.currency);
    const params = { query: { market: market.id } };
    if (whole) {
      const products = [{ id: product.id, ...whole }];
      await call(api.PATCH("/v1/products", { params, body: { products } }));
    }
    if (variants.length > 0) await call(api.PATCH("/v1/variants", { params, body: { variants } }));
    announce(`Saved ${product.name} in ${market.name}`);
  }

  const isPriced = (sku?: string) => Boolean(values[keyOf("price", sku)]?.trim());
  const hasVariantPrices = skus.some(isPriced);
  // Shoppers never get the shop's own prices beside a market's in another currency.
  const keepsOwn = product.currency === market.currency || !(isPriced() || hasVariantPrices);

  function offerFields(own: Schemas["Offer"], sku?: string) {
    const ownPrice = (price?: string | null) =>
      !sku && hasVariantPrices && !isPriced()
        ? "By variant"
        : (keepsOwn && !isPriced(sku) && formatPrice({ ...product, price })) || "None";
    return (
      <div className="market-offer">
        <Input
          label={`Price (${market.currency})`}
          inputMode="decimal"
          placeholder={ownPrice(own.price)}
          {...text(keyOf("price", sku))}
        />
        <Input
          label="Compare-at price"
          inputMode="decimal"
          placeholder={ownPrice(own.compare_at_price)}
          {...text(keyOf("compare_at_price", sku))}
        />
        <Select
          label="Stock"
          blank={`The shop's own (${own.in_stock ? "in stock" : "sold out"})`}
          options={STOCK}
          {...text(keyOf("in_stock", sku), STOCK)}
        />
      </div>
    );
  }

  return (
    <FormDialog
      title={`${product.name} in ${market.name}`}
      shape="wide"
      action="Save"
      isDirty={isDirty}
      onSubmit={save}
      onClose={onClose}
    >
      <p className="muted">
        Leave a field blank to use the shop's own.
        {skus.length > 0 &&
          " A price or stock for the whole product replaces its variants', and the other way round."}
      </p>
      {fields.currency && fields.currency !== market.currency && (
        <p className="callout amber">
          These prices are in {fields.currency}, and the market now uses {market.currency}. Saving a
          new price clears the others, so enter them all anew.
        </p>
      )}
      <Input label="Name" maxLength={1000} placeholder={product.name} {...text("name")} />
      <div className="pair">
        <Input label="Page address" placeholder={product.url ?? ""} {...text("url")} />
        <Select
          label="Published"
          blank={`The shop's own (${product.published ? "yes" : "no"})`}
          options={PUBLISHED}
          {...text("published", PUBLISHED)}
        />
      </div>
      {offerFields(product)}
      {[...variants].map(([sku, variant]) => (
        <fieldset key={sku} className="market-variant">
          <legend>
            {Object.values(variant.options).join(" / ")} <small>{sku}</small>
          </legend>
          {offerFields(variant, sku)}
        </fieldset>
      ))}
    </FormDialog>
  );
}
