import { useState } from "react";
import { api, byId, call } from "../api/client";
import type { Product, Schemas } from "../api/types";
import { Checkbox, Input } from "../kit/fields";
import { Form } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { useFormEdits } from "../kit/useFormEdits";
import { readPrice } from "../lib/price";

const toFields = (product?: Product) => ({
  name: product?.name ?? "",
  price: product?.price ?? "",
  compare_at_price: product?.compare_at_price ?? "",
  currency: product?.currency ?? "",
  tags: product?.tags.join(", ") ?? "",
  image_url: product?.image_url ?? "",
  url: product?.url ?? "",
  in_stock: product?.in_stock ?? true,
  published: product?.published ?? true,
});

/** An unedited field is omitted from the request, and an emptied one is sent as null. */
const optional = (text?: string) => (text === undefined ? undefined : text.trim() || null);

const amount = (text?: string) => (text === undefined ? undefined : readPrice(text));

const toEdit = (changed: Partial<ReturnType<typeof toFields>>): Schemas["ProductEdit"] => ({
  ...changed,
  name: changed.name?.trim(),
  price: amount(changed.price),
  compare_at_price: amount(changed.compare_at_price),
  tags: changed.tags?.split(",").flatMap((tag) => tag.trim() || []),
  currency: optional(changed.currency?.toUpperCase()),
  image_url: optional(changed.image_url),
  url: optional(changed.url),
});

interface Props {
  /** The product to edit. Without it, the form creates one. */
  product?: Product;
  onClose: () => void;
}

export function ProductForm({ product, onClose }: Props) {
  const { values, changed, text, flag } = useFormEdits(toFields(product));
  const [sku, setSku] = useState("");

  async function save() {
    const id = product?.id ?? sku.trim();
    if (!id || !values.name.trim()) throw new Error(`The ${id ? "name" : "SKU"} cannot be blank`);
    const body = toEdit(changed);
    // Check first, because a PUT to a deleted product would recreate it.
    const { data: existing, response } = await api.GET("/v1/products/{id}", byId(id));
    if (!product && existing) throw new Error(`“${existing.name}” has that SKU; choose another`);
    if (product && response.status === 404) throw new Error("Someone has deleted this product");
    const saved = await call(api.PUT("/v1/products/{id}", { ...byId(id), body }));
    announce(`Saved ${saved.name}`);
  }

  return (
    <Form action="Save" onSubmit={save} onClose={onClose}>
      {!product && (
        <Input label="SKU" value={sku} onChange={(e) => setSku(e.target.value)} required />
      )}
      <Input label="Name" maxLength={1000} autoFocus required {...text("name")} />
      <div className="pair">
        <Input label="Price" inputMode="decimal" {...text("price")} />
        <Input label="Currency" placeholder="EUR" maxLength={3} {...text("currency")} />
      </div>
      <Input label="Compare-at price" inputMode="decimal" {...text("compare_at_price")} />
      <Input label="Tags" hint="With commas between them." {...text("tags")} />
      <Input label="Image address" {...text("image_url")} />
      <Input label="Page address" {...text("url")} />
      <div className="pair">
        <Checkbox label="In stock" {...flag("in_stock")} />
        <Checkbox label="Published" {...flag("published")} />
      </div>
    </Form>
  );
}
