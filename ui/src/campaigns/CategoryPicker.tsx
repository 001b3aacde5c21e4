import { useState } from "react";
import { CategoryChoices } from "../categories/CategoryChoices";
import { useCategories, useCategoriesEver } from "../categories/queries";
import { AlsoChosen } from "../kit/AlsoChosen";
import { Button } from "../kit/Button";
import { SearchBox } from "../kit/fields";
import { QueryLoader } from "../kit/states";
import { pluralize, formatNumber } from "../lib/text";

const MAX_CATEGORIES = 500;

export const isValidCategoryCount = (categories: string[]) =>
  categories.length > 0 && categories.length <= MAX_CATEGORIES;

interface Props {
  chosen: string[];
  onChange: (ids: string[], isChosen: boolean) => void;
  /** Whether to warn of more than a campaign takes. */
  hasLimit?: boolean;
}

/** Chooses categories, one by one or all that a search finds. */
export function CategoryPicker({ chosen, onChange, hasLimit = true }: Props) {
  const [text, setText] = useState("");
  const categories = useCategories(text);
  const labels = new Map(useCategoriesEver().map(({ id, label }) => [id, label]));
  const named = chosen.map((id) => ({ id, name: labels.get(id) ?? id }));
  const found = categories.data?.map(({ id }) => id) ?? [];
  return (
    <section aria-label="Its categories">
      <SearchBox label="Find categories" value={text} onText={setText} />
      <div className="row">
        <strong className="grow" role="status">
          {pluralize(chosen.length, "category", "categories")} chosen
        </strong>
        <Button tone="quiet" disabled={found.length === 0} onClick={() => onChange(found, true)}>
          Choose all {formatNumber(found.length)}
          {text.trim() && " found"}
        </Button>
        <Button tone="quiet" disabled={chosen.length === 0} onClick={() => onChange(chosen, false)}>
          None
        </Button>
      </div>
      {hasLimit && chosen.length > MAX_CATEGORIES && (
        <p className="callout amber" role="alert">
          A campaign takes at most {MAX_CATEGORIES} categories.
        </p>
      )}
      <div className="choices">
        <QueryLoader query={categories}>
          {(entries) => (
            <CategoryChoices
              entries={entries}
              input={({ id }) => ({
                type: "checkbox",
                checked: chosen.includes(id),
                onChange: ({ target }) => onChange([id], target.checked),
              })}
            />
          )}
        </QueryLoader>
      </div>
      <AlsoChosen chosen={named} listed={categories.data} />
    </section>
  );
}

/** Stores only the user's own changes, so that they merge with what a colleague has saved. */
export function useCheckedOverrides() {
  const [overrides, setOverrides] = useState(new Map<string, boolean>());
  return {
    applyTo: (ids: string[]) =>
      [...new Set([...ids, ...overrides.keys()])].filter((id) => overrides.get(id) ?? true),
    setChecked: (ids: string[], isChosen: boolean) =>
      setOverrides(new Map([...overrides, ...ids.map((id) => [id, isChosen] as const)])),
  };
}
