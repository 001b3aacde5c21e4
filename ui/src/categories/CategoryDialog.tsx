import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { api, byId, call } from "../api/client";
import type { Category, Schemas } from "../api/types";
import { Input, Select } from "../kit/fields";
import { FormDialog, type Entered } from "../kit/Form";
import { announce } from "../kit/Notices";
import { categoryPath } from "../lib/address";

const NEW_PRODUCTS = { bottom: "Go to the bottom", top: "Go to the top" };
const SOLD_OUT = { keep: "Keep their place", sink: "Sink to the end", hide: "Are hidden" };

const slug = (name: string) => (name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-");

interface Props {
  /** Without it, the dialog makes a new one. */
  category?: Category;
  onClose: () => void;
}

export function CategoryDialog({ category, onClose }: Props) {
  const [name, setName] = useState(category?.name ?? "");
  const [typedId, setTypedId] = useState(category?.id);
  const id = typedId ?? slug(name);

  async function save(entered: Entered) {
    const taken = !category && (await api.GET("/v1/categories/{id}", byId(id))).data;
    if (taken && !taken.deleted) throw new Error(`“${taken.name}” has that ID; choose another`);
    const body = {
      name,
      new_products: entered("new_products") as Schemas["NewProducts"],
      sold_out: entered("sold_out") as Schemas["SoldOut"],
    };
    await call(api.PUT("/v1/categories/{id}", { ...byId(id), body }));
    announce(`${category ? "Saved" : "Created"} ${name}`);
    if (!category) navigate(categoryPath(id));
  }

  return (
    <FormDialog
      title={category ? "Category settings" : "New category"}
      action={category ? "Save" : "Create"}
      onSubmit={save}
      onClose={onClose}
    >
      <Input label="Name" value={name} onChange={(e) => setName(e.target.value)} required />
      <Input
        label="ID"
        hint="Your storefront asks for the category by its ID, which cannot change."
        value={id}
        onChange={(event) => setTypedId(event.target.value)}
        readOnly={Boolean(category)}
        required
      />
      <div className="pair">
        <Select
          label="New products"
          name="new_products"
          options={NEW_PRODUCTS}
          defaultValue={category?.new_products}
        />
        <Select
          label="Sold-out products"
          name="sold_out"
          options={SOLD_OUT}
          defaultValue={category?.sold_out}
        />
      </div>
    </FormDialog>
  );
}
