import { useQuery } from "@tanstack/react-query";
import { ApiError } from "../api/client";
import { explain } from "../api/explain";
import type { UndosReceipt } from "../api/types";
import { readHistory } from "../audit/readHistory";
import type { HistoryQuery } from "../audit/useHistoryFilters";
import { useCategoryLabels } from "../categories/queries";
import { formatNumber, listSome, pluralize } from "../lib/text";
import { changePath } from "../lib/url";
import { ByCategory } from "./ByCategory";

const MAX_CONFLICTS = 20;
const MAX_NAMED_CATEGORIES = 5;

/** Undoing a category's creation deletes it, which a receipt does not say. */
function useCreatedCategories({ actor, actor_id, from, to }: HistoryQuery, changes: string[]) {
  const query = { actor, actor_id, from, to, action: "settings" as const, limit: 1000 };
  const { data } = useQuery({
    queryKey: ["creations", query],
    queryFn: () => readHistory(query),
    gcTime: 0,
  });
  return (data?.items ?? [])
    .filter(
      ({ settings_action, change }) => settings_action === "create" && changes.includes(change),
    )
    .map(({ category }) => category);
}

/** What undoing the changes that match a filter would do, and what is in the way. */
export function UndoPreview({ receipt, filter }: { receipt: UndosReceipt; filter: HistoryQuery }) {
  const { changes, categories, products, conflicts } = receipt;
  const deleted = useCreatedCategories(filter, changes).map(useCategoryLabels());
  const rows = categories.map(({ category, changed }) => ({
    category,
    outcome: changed > 0 ? pluralize(changed, "product") : "Its settings",
  }));
  return (
    <>
      {changes.length > 0 ? (
        <section>
          <p>
            This takes back <strong>{pluralize(changes.length, "change")}</strong>
            {rows.length > 0 && ` in ${pluralize(rows.length, "category", "categories")}`}
            {products > 0 && `, and alters the details of ${pluralize(products, "product")}`}.
          </p>
          <ByCategory label="What is undone" rows={rows} />
        </section>
      ) : (
        <p>None of these can be undone.</p>
      )}
      {deleted.length > 0 && (
        <p className="callout amber">
          This deletes {listSome(deleted, MAX_NAMED_CATEGORIES)}, which these changes created.
        </p>
      )}
      {conflicts.length > 0 && <Conflicts conflicts={conflicts} />}
      <small>
        Other changes stay, and so do edits to recipes and campaigns
        {filter.category && ", and writes to products alone"}.{" "}
        {filter.category &&
          "A change that was made in several categories is undone in all of them. "}
        The undo is one change, which you can undo in turn.
      </small>
    </>
  );
}

function Conflicts({ conflicts }: Pick<UndosReceipt, "conflicts">) {
  const { length } = conflicts;
  return (
    <section className="callout amber conflicts" aria-label="Conflicts">
      <strong>
        {pluralize(length, "change")} cannot be undone, and {length === 1 ? "is" : "are"} left out
      </strong>
      <ul className="conflicts">
        {conflicts.slice(0, MAX_CONFLICTS).map(({ change, problem }) => (
          <li key={change}>
            {explain(new ApiError(409, problem), "undo")}{" "}
            <a className="link" href={changePath(change)} target="_blank">
              See what is left out
            </a>
          </li>
        ))}
        {length > MAX_CONFLICTS && <li>and {formatNumber(length - MAX_CONFLICTS)} more</li>}
      </ul>
    </section>
  );
}
