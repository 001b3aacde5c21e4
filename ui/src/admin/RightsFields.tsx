import { useState } from "react";
import type { Credential, Role } from "../api/types";
import { CategoryPicker } from "../campaigns/CategoryPicker";
import { Checkbox, Select, type Options } from "../kit/fields";
import { useFormEdits } from "../kit/useFormEdits";
import { listSome } from "../lib/text";

export const PEOPLE_ROLES = {
  merchandiser: "Merchandiser: edits the catalog and the order",
  contributor: "Contributor: drafts changes for approval",
  auditor: "Auditor: reads everything, changes nothing",
  admin: "Admin: also manages access and health",
};

export const TOKEN_ROLES = {
  storefront: "Storefront: reads what shoppers see",
  feed: "Feed: sends stock, prices and sales",
  ...PEOPLE_ROLES,
};

type Rights = Pick<Credential, "role" | "categories">;

export function describeCategories(
  ids: string[] | null,
  labelOf: (id: string) => string,
  most = 3,
) {
  if (!ids) return "All categories";
  return ids.length > 0 ? listSome(ids.map(labelOf), most) : "No category";
}

/** The fields for a role and its categories. `changed` has what the user has edited. */
export function useRightsFields(current: Rights, roles: Options<Role>, hint?: string) {
  const { values, changed, text } = useFormEdits({ role: current.role });
  const [edited, setEdited] = useState<Rights["categories"]>();
  const mayBeLimited = values.role !== "admin" && values.role !== "feed";
  const categories = mayBeLimited ? (edited === undefined ? current.categories : edited) : null;
  const choose = (ids: string[], isChosen: boolean) =>
    setEdited([...(categories ?? []).filter((id) => !ids.includes(id)), ...(isChosen ? ids : [])]);

  const fields = (
    <>
      <Select label="Role" hint={hint} options={roles} {...text("role")} />
      {mayBeLimited && (
        <Checkbox
          label="Only some categories"
          checked={categories !== null}
          onChange={({ target }) => setEdited(target.checked ? (current.categories ?? []) : null)}
        />
      )}
      {categories && (
        <>
          <small>
            They see no other category and none of the whole shop's figures, and cannot edit
            products or recipes.
          </small>
          <CategoryPicker chosen={categories} onChange={choose} hasLimit={false} />
        </>
      )}
    </>
  );
  return {
    fields,
    rights: { role: values.role, categories },
    changed: { role: changed.role, categories: edited === undefined ? undefined : categories },
  };
}
