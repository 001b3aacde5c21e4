import { useState } from "react";
import { refresh } from "../api/queryClient";
import { isTransient } from "../api/client";
import { explain } from "../api/explain";
import type { Schemas } from "../api/types";
import { NEW_PRODUCTS, SOLD_OUT } from "../categories/CategoryDialog";
import { Select } from "../kit/fields";
import { FormDialog, type GetField } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { pluralize } from "../lib/text";
import { useRecipeChoices, withRecipe } from "./choices";
import { useCategories } from "../categories/queries";
import { shopifyHideNote } from "../shopify/labels";
import { KeepInput, toKeep } from "./KeepInput";
import { useRecipes } from "./queries";
import { saveSettings } from "./save";

const LEAVE = "Leave as it is";
/** Recipe IDs have no spaces, so this option value cannot collide with one. */
const NONE = " none";
const MAX_FAILURES_SHOWN = 5;

interface Props {
  categories: { id: string; label: string }[];
  onClose: () => void;
}

const countCategories = (n: number) => pluralize(n, "category", "categories");

export function BulkDialog({ categories, onClose }: Props) {
  const { choices, options } = useRecipeChoices(useRecipes().data ?? []);
  const [recipe, setRecipe] = useState("");
  const [keep, setKeep] = useState("");
  const [progress, setProgress] = useState("");
  const [soldOut, setSoldOut] = useState("");
  const hiding = useCategories().data?.filter(
    ({ id }) => soldOut === "hide" && categories.some((one) => one.id === id),
  );
  const hideNotes = new Set(hiding?.flatMap((one) => shopifyHideNote(one, "them") ?? []));
  const isAttaching = recipe !== "" && recipe !== NONE;

  async function apply(getField: GetField, cancelled: AbortSignal) {
    const edit = {
      recipe: recipe === NONE ? null : undefined,
      new_products: getField("new_products") || undefined,
      sold_out: getField("sold_out") || undefined,
    } as Schemas["SettingsEdit"];
    if (!isAttaching && Object.values(edit).every((value) => value === undefined)) {
      throw new Error("Choose a setting to change");
    }
    if (!isAttaching) return saveAll(edit, cancelled);
    await withRecipe(choices.get(recipe), (id) => saveAll({ ...edit, recipe: id }, cancelled));
  }

  async function saveAll(edit: Schemas["SettingsEdit"], cancelled: AbortSignal) {
    // This dialog does not show each category's holds, so it releases none.
    const count = isAttaching ? toKeep(keep) : 0;
    const failures: string[] = [];
    let saved = 0;
    for (const { id, label } of categories) {
      if (cancelled.aborted) break;
      setProgress(`Saving ${label}…`);
      try {
        await saveSettings(id, edit, count > 0 ? { keep: { count, releasesRest: false } } : {});
        saved++;
      } catch (error) {
        failures.push(`${label}: ${explain(error)}`);
        if (isTransient(error)) break;
      }
    }
    setProgress("");
    if (saved === categories.length)
      return announce(`Saved the settings of ${countCategories(saved)}`);
    void refresh();
    const outcome = `${cancelled.aborted ? "Cancelled. " : ""}Saved ${saved} of ${countCategories(categories.length)}. The rest are as they were.`;
    throw new Error([outcome, ...failures.slice(0, MAX_FAILURES_SHOWN)].join("\n"));
  }

  return (
    <FormDialog
      title={`Settings for ${countCategories(categories.length)}`}
      action="Apply"
      onSubmit={apply}
      onClose={onClose}
    >
      <Select
        label="Recipe"
        blank={LEAVE}
        options={{
          [NONE]: "None: by hand",
          ...options,
        }}
        value={recipe}
        onChange={({ target }) => setRecipe(target.value)}
      />
      {isAttaching && <KeepInput value={keep} onText={setKeep} />}
      <div className="pair">
        <Select label="New products" name="new_products" blank={LEAVE} options={NEW_PRODUCTS} />
        <Select
          label="Sold-out products"
          name="sold_out"
          blank={LEAVE}
          options={SOLD_OUT}
          value={soldOut}
          onChange={({ target }) => setSoldOut(target.value)}
        />
      </div>
      {[...hideNotes].map((note) => (
        <p key={note} className="callout amber">
          {note}.
        </p>
      ))}
      {progress && <small className="clip">{progress}</small>}
    </FormDialog>
  );
}
