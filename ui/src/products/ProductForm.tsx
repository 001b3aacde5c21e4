import { api, byId, call } from "../api/client";
import type { Product, Schemas } from "../api/types";
import { Checkbox, Input } from "../kit/fields";
import { Form, type Entered } from "../kit/Form";
import { announce } from "../kit/Notices";

const read = (entered: Entered) => ({
  name: entered("name"),
  price: entered("price").trim() || null,
  currency: entered("currency").trim().toUpperCase() || null,
  image_url: entered("image_url").trim() || null,
  url: entered("url").trim() || null,
  in_stock: entered("in_stock") !== "",
  published: entered("published") !== "",
});

interface Props {
  /** Without it, the form makes a new one. */
  product?: Product;
  onClose: () => void;
}

export function ProductForm({ product, onClose }: Props) {
  async function save(entered: Entered) {
    const id = product?.id ?? entered("id").trim();
    if (!product && (await api.GET("/v1/products/{id}", byId(id))).data) {
      throw new Error(`The catalog already has a product with the SKU “${id}”`);
    }
    // Only what was edited is sent, so that the stock feed's changes in the meantime stay.
    const edited = Object.entries(read(entered)).filter(
      ([field, value]) => value !== (product?.[field as keyof Product] ?? null),
    );
    const body: Schemas["ProductEdit"] = Object.fromEntries(edited);
    const saved = await call(api.PUT("/v1/products/{id}", { ...byId(id), body }));
    announce(`Saved ${saved.name}`);
  }

  return (
    <Form action="Save" onSubmit={save} onClose={onClose}>
      {!product && <Input label="SKU" name="id" required />}
      <Input label="Name" name="name" defaultValue={product?.name} autoFocus required />
      <div className="pair">
        <Input label="Price" name="price" inputMode="decimal" defaultValue={product?.price ?? ""} />
        <Input
          label="Currency"
          name="currency"
          placeholder="EUR"
          maxLength={3}
          defaultValue={product?.currency ?? ""}
        />
      </div>
      <Input label="Image address" name="image_url" defaultValue={product?.image_url ?? ""} />
      <Input label="Page address" name="url" defaultValue={product?.url ?? ""} />
      <div className="pair">
        <Checkbox label="In stock" name="in_stock" defaultChecked={product?.in_stock ?? true} />
        <Checkbox label="Published" name="published" defaultChecked={product?.published ?? true} />
      </div>
    </Form>
  );
}
