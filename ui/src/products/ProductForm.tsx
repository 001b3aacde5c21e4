import { useState } from "react";
import { api, byId, call, readIfPresent } from "../api/client";
import type { Product, Schemas } from "../api/types";
import { stopIfCancelled } from "../api/writes";
import { Checkbox, FormField, Input } from "../kit/fields";
import { Form } from "../kit/Form";
import { TagInput } from "../kit/TagInput";
import { announce } from "../kit/Toasts";
import { useFormEdits } from "../kit/useFormEdits";
import { readPrice } from "../lib/price";
import { toVariantEdits, VariantFields, variantPrices, variantStock } from "./VariantFields";
import "./products.css";

const toFields = (product?: Product) => ({
  name: product?.name ?? "",
  price: product?.price ?? "",
  compare_at_price: product?.compare_at_price ?? "",
  currency: product?.currency ?? "",
  /** The values of a `TagInput`, as JSON. */
  tags: JSON.stringify([...(product?.tags ?? []), ""]),
  image_url: product?.image_url ?? "",
  url: product?.url ?? "",
  in_stock: product?.in_stock ?? true,
  published: product?.published ?? true,
});

const parseTags = (json: string) => JSON.parse(json) as string[];

/** An unedited field is omitted from the request, and an emptied one is sent as null. */
function toEdit(
  changed: Partial<ReturnType<typeof toFields>>,
  currency: string,
): Schemas["ProductEdit"] {
  const optional = (text?: string) => (text === undefined ? undefined : text.trim() || null);
  const amount = (text?: string) => (text === undefined ? undefined : readPrice(text, currency));
  const tags = changed.tags && parseTags(changed.tags).flatMap((tag) => tag.trim() || []);
  return {
    ...changed,
    name: changed.name?.trim(),
    price: amount(changed.price),
    compare_at_price: amount(changed.compare_at_price),
    tags: tags ? [...new Set(tags)] : undefined,
    currency: optional(changed.currency?.toUpperCase()),
    image_url: optional(changed.image_url),
    url: optional(changed.url),
  };
}

/** A PUT would overwrite the product that has this ID, also a deleted one. */
async function checkUnused(id: string, existing?: Product) {
  if (existing) throw new Error(`“${existing.name}” has that SKU; choose another`);
  const query = { q: id, deleted: true, limit: 1 };
  const [deleted] = (await call(api.GET("/v1/products", { params: { query } }))).items;
  if (deleted?.id === id) {
    throw new Error(
      `The deleted product “${deleted.name}” has that SKU. Bring it back from Deleted, or choose another`,
    );
  }
}

interface Props {
  /** The product to edit. Without it, the form creates one. */
  product?: Product;
  onClose: () => void;
}

export function ProductForm({ product, onClose }: Props) {
  const { values, changed, isDirty, text, flag } = useFormEdits(toFields(product));
  const [sku, setSku] = useState("");
  // A product and its only variant share their price and stock.
  const variants = product && product.variants.length > 1 ? product.variants : [];
  const prices = useFormEdits(variantPrices(variants));
  const stock = useFormEdits(variantStock(variants, product?.in_stock));
  const tags = text("tags", { [toFields(product).tags]: product?.tags.join(", ") });

  async function save(_: unknown, cancelled: AbortSignal) {
    const id = product?.id ?? sku.trim();
    if (!id || !values.name.trim()) throw new Error(`The ${id ? "name" : "SKU"} cannot be blank`);
    const body = toEdit(changed, values.currency);
    const existing = await readIfPresent(api.GET("/v1/products/{id}", byId(id)));
    if (!product) await checkUnused(id, existing);
    else if (!existing) throw new Error("Someone has deleted this product");
    else body.variants = toVariantEdits(existing, { prices, stock }, values.currency);
    stopIfCancelled(cancelled);
    const saved = await call(api.PUT("/v1/products/{id}", { ...byId(id), body }));
    announce(`Saved ${saved.name}`);
  }

  const currency = <Input label="Currency" placeholder="EUR" maxLength={3} {...text("currency")} />;
  return (
    <Form
      action="Save"
      isDirty={isDirty || prices.isDirty || stock.isDirty || sku !== ""}
      onSubmit={save}
      onClose={onClose}
    >
      {!product && (
        <Input label="SKU" value={sku} onChange={(e) => setSku(e.target.value)} required />
      )}
      <Input label="Name" maxLength={1000} autoFocus required {...text("name")} />
      {variants.length === 0 && (
        <>
          <div className="pair">
            <Input label="Price" inputMode="decimal" {...text("price")} />
            {currency}
          </div>
          <Input label="Compare-at price" inputMode="decimal" {...text("compare_at_price")} />
        </>
      )}
      <FormField label="Tags" hint="Press Enter after each." warning={tags.warning}>
        {(controlProps) => (
          <div className="tag-field">
            <TagInput
              {...controlProps}
              listLabel="Its tags"
              addLabel="Add"
              maxLength={500}
              values={parseTags(tags.value)}
              onValues={(next) => tags.onChange({ target: { value: JSON.stringify(next) } })}
            />
          </div>
        )}
      </FormField>
      <Input label="Image address" {...text("image_url")} />
      <Input label="Page address" {...text("url")} />
      <div className="pair">
        {variants.length === 0 && <Checkbox label="In stock" {...flag("in_stock")} />}
        <Checkbox label="Published" {...flag("published")} />
      </div>
      {variants.length > 0 && (
        <>
          {currency}
          <p className="muted">
            It costs what its cheapest variant in stock does, and is in stock if one is.
          </p>
          <VariantFields {...{ variants, prices, stock }} />
        </>
      )}
    </Form>
  );
}
