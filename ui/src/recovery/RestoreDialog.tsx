import { useQueries, type UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import { navigate } from "../lib/history";
import { isTransient } from "../api/client";
import { explain } from "../api/explain";
import type { Receipt } from "../api/types";
import { enqueue } from "../api/writes";
import { ACTIONS } from "../audit/useHistoryFilters";
import {
  CategoryPicker,
  isValidCategoryCount,
  useCheckedOverrides,
} from "../campaigns/CategoryPicker";
import { useCategories, useCategoryLabels } from "../categories/queries";
import { Checkbox } from "../kit/fields";
import { FormDialog } from "../kit/Form";
import { formatNumber, listSome, pluralize } from "../lib/text";
import { formatExactDateTime } from "../lib/time";
import { categoryPath } from "../lib/url";
import { announceUndoable } from "./announceUndoable";
import { ByCategory } from "./ByCategory";
import { restore, restorePreviewQuery } from "./restore";

const MAX_NAMED_CATEGORIES = 3;

interface Props {
  category: string;
  at: string;
  onClose: () => void;
}

/** Returns text such as "12 moved, 1 unpinned". */
function describePreview({ data, error }: UseQueryResult<Receipt>) {
  if (!data) return error ? `Left out. ${explain(error)}` : "Looking…";
  const { changed, items } = data;
  if (changed === 0) return "It is like that already";
  if (changed > items.length) return `${pluralize(changed, "product")} change`;
  return [...Map.groupBy(items, ({ action }) => action)]
    .map(([action, { length }]) => `${formatNumber(length)} ${ACTIONS[action].toLowerCase()}`)
    .join(", ");
}

/** Gives one category, or many, the order of a past time. */
export function RestoreDialog({ category, at, onClose }: Props) {
  const labelOf = useCategoryLabels();
  const [isMany, setMany] = useState(false);
  const { applyTo, setChecked } = useCheckedOverrides();
  const picked = isMany ? applyTo([category]) : [category];
  const chosen = isValidCategoryCount(picked) ? picked : [];
  const previews = useQueries({ queries: chosen.map((id) => restorePreviewQuery(id, at)) });
  const rows = chosen.map((id, nth) => ({
    category: id,
    outcome: describePreview(previews[nth]!),
  }));
  const isReady = previews.every(({ isPending, error }) => !isPending && !isTransient(error));
  const changing = chosen.filter((_, nth) => previews[nth]!.data?.changed);
  const ranked = (useCategories().data ?? [])
    .filter(({ id, recipe }) => recipe && changing.includes(id))
    .map(({ label }) => label);
  const scope = pluralize(changing.length, "category", "categories");

  async function submit() {
    const change = await enqueue(() => restore(changing, at));
    const what = changing.length > 1 ? scope : labelOf(changing[0]!);
    announceUndoable(`Restored ${what} to ${formatExactDateTime(at)}`, change);
    navigate(categoryPath(category));
  }

  return (
    <FormDialog
      title={`Restore to ${formatExactDateTime(at)}?`}
      shape="wide"
      action={isReady && changing.length > 1 ? `Restore ${scope}` : "Restore"}
      disabled={!isReady || changing.length === 0}
      onSubmit={submit}
      onClose={onClose}
    >
      <p>
        The order, products, pins, hides and holds become those of that time. Stock, prices and
        running campaigns stay as they are now, and so do the products that a rule or the shop
        chooses. You can undo this afterwards.
      </p>
      <Checkbox
        label="Restore other categories too"
        checked={isMany}
        onChange={({ target }) => setMany(target.checked)}
      />
      {isMany && <CategoryPicker chosen={picked} onChange={setChecked} />}
      <section className="restore-preview" aria-busy={!isReady}>
        <h3>What changes</h3>
        {ranked.length > 0 && (
          <p className="callout amber">
            A recipe ranks {listSome(ranked, MAX_NAMED_CATEGORIES)} again at its next run. To keep
            the restored order, take the recipe off, or bring back its earlier version.
          </p>
        )}
        <ByCategory label="What changes" rows={rows} />
      </section>
    </FormDialog>
  );
}
