import { useState } from "react";
import { navigate } from "../lib/history";
import { api, byId, call, readIfPresent } from "../api/client";
import type { Category, Schemas } from "../api/types";
import { stopIfCancelled } from "../api/writes";
import { Input, Select } from "../kit/fields";
import { FormDialog } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { useFormEdits } from "../kit/useFormEdits";
import { categoryPath } from "../lib/url";
import { slugify } from "../lib/text";
import { shopifyHideNote } from "../shopify/labels";
import { useCategories, useCategory } from "./queries";

export const NEW_PRODUCTS = { bottom: "Go to the bottom", top: "Go to the top" };
export const SOLD_OUT = { keep: "Keep their place", sink: "Sink to the end", hide: "Are hidden" };

export function SettingsDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const category = useCategory(id).data;
  return category && <CategoryDialog {...{ category, onClose }} />;
}

/** A PUT would overwrite the category that has this ID, also a deleted one. */
async function checkUnused(id: string, existing?: Category) {
  if (existing) throw new Error(`“${existing.name}” has that ID; choose another`);
  const query = { q: id, deleted: true, limit: 1 };
  const [deleted] = (await call(api.GET("/v1/categories", { params: { query } }))).items;
  if (deleted?.id === id) {
    throw new Error(
      `The deleted category “${deleted.name}” has that ID. Bring it back from Deleted, or choose another`,
    );
  }
}

interface Props {
  /** The category to edit. Without it, the dialog creates one. */
  category?: Category;
  onClose: () => void;
}

export function CategoryDialog({ category, onClose }: Props) {
  const { values, changed, isDirty, text } = useFormEdits({
    name: category?.name ?? "",
    new_products: category?.new_products ?? "bottom",
    sold_out: category?.sold_out ?? "keep",
  });
  const [typedId, setTypedId] = useState(category?.id);
  const id = typedId ?? slugify(values.name);
  const sameName = useCategories().data?.find(
    (other) =>
      other.id !== category?.id && other.name.toLowerCase() === values.name.trim().toLowerCase(),
  );

  const hideNote = values.sold_out === "hide" && shopifyHideNote(category, "them");

  async function save(_: unknown, cancelled: AbortSignal) {
    if (!values.name.trim()) throw new Error("The name cannot be blank");
    const path = byId(id.trim());
    const existing = await readIfPresent(api.GET("/v1/categories/{id}", path));
    if (!category) await checkUnused(id.trim(), existing);
    else if (!existing) throw new Error("Someone has deleted this category");
    stopIfCancelled(cancelled);
    const body: Schemas["SettingsEdit"] = { ...changed, name: changed.name?.trim() };
    const saved = await call(api.PUT("/v1/categories/{id}", { ...path, body }));
    announce(`${category ? "Saved" : "Created"} ${saved.name}`);
    if (!category) navigate(categoryPath(saved.id));
  }

  return (
    <FormDialog
      title={category ? "Category settings" : "New category"}
      action={category ? "Save" : "Create"}
      isDirty={isDirty}
      onSubmit={save}
      onClose={onClose}
    >
      <Input
        label="Name"
        hint={
          category?.collection
            ? "It follows the name in the shop."
            : sameName && "Another category has this name, so lists will show each with its ID."
        }
        readOnly={Boolean(category?.collection)}
        maxLength={500}
        required
        {...text("name")}
      />
      <Input
        label="ID"
        hint="Your storefront asks for the category by its ID, which cannot change."
        value={id}
        onChange={(event) => setTypedId(event.target.value)}
        readOnly={Boolean(category)}
        required={Boolean(values.name.trim())}
      />
      <div className="pair">
        <Select
          label="New products"
          options={NEW_PRODUCTS}
          {...text("new_products", NEW_PRODUCTS)}
        />
        <Select label="Sold-out products" options={SOLD_OUT} {...text("sold_out", SOLD_OUT)} />
      </div>
      {hideNote && <p className="callout amber">{hideNote}.</p>}
    </FormDialog>
  );
}
