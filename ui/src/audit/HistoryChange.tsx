import { Check } from "lucide-react";
import { useState } from "react";
import type { HistoryItem } from "../api/types";
import { UndoChange } from "../arrange/UndoChange";
import { Badge } from "../kit/Badge";
import { pluralize } from "../lib/text";
import { formatExactTime } from "../lib/time";
import { PLATFORMS } from "../shop/queries";
import { useSession } from "../session/session";
import { CategoryPart } from "./CategoryPart";
import { firstRow, type ChangeEntry } from "./entries";
import { ProductsPart } from "./ProductsPart";
import type { HistoryQuery } from "./useHistoryFilters";

const FIRST_CATEGORIES = 2;

const SOURCES: Partial<Record<HistoryItem["source"], string>> = {
  undo: "Undo",
  catalog: "Catalog",
  import: "Import",
  plan_start: "Campaign start",
  plan_end: "Campaign end",
  expiry: "Expired",
  recipe: "Recipe",
  rule: "Rule for members",
  ...PLATFORMS,
  product_deletion: "Product deleted",
};

/** The server words a campaign's reason itself, in the API's term. */
function describeReason(reason: string, plan?: string | null) {
  if (plan) return reason.replace(/^Plan “/, "Campaign “");
  return reason.includes("“") ? reason : `“${reason}”`;
}

interface Props {
  entry: ChangeEntry;
  /** The filters that matched this change, which also apply to its further rows. */
  query: HistoryQuery;
}

/** One change, with what it did to products and in each category. */
export function HistoryChange({ entry: { change, at, write, parts }, query }: Props) {
  const [isExpanded, setExpanded] = useState(false);
  const row = parts[0] && firstRow(parts[0]);
  const { source, reason } = row ?? write!;
  const { undone } = parts[0] ?? write!;
  const { canEditShop } = useSession();
  const canUndo = !undone && (write ? canEditShop : parts.some((part) => part.can_undo));
  // What a write did in many categories follows from what it did to the products.
  const firstCategories = write && parts.length > 1 ? 0 : FIRST_CATEGORIES;
  const shown = isExpanded ? parts : parts.slice(0, firstCategories);
  const left = parts.length - shown.length;

  const controls = (
    <>
      {canUndo && <UndoChange {...{ change, source }} />}
      {undone && <Badge tone="amber">{source === "undo" ? "Redone" : "Undone"}</Badge>}
      {row?.approved_by && <Badge icon={Check}>Approved by {row.approved_by}</Badge>}
      {SOURCES[source] && <Badge>{SOURCES[source]}</Badge>}
    </>
  );
  return (
    <li className="change">
      <time dateTime={at}>{formatExactTime(at)}</time>
      <div className="grow">
        {write && <ProductsPart write={write}>{controls}</ProductsPart>}
        {shown.map((part, nth) => (
          <CategoryPart key={firstRow(part).category} {...{ part, query }}>
            {!write && nth === 0 && controls}
          </CategoryPart>
        ))}
        {left > 0 && (
          <button className="link" onClick={() => setExpanded(true)}>
            Show{" "}
            {shown.length > 0
              ? pluralize(left, "more category", "more categories")
              : `what it did in ${pluralize(left, "category", "categories")}`}
          </button>
        )}
        {reason && <p className="muted">{describeReason(reason, row?.plan)}</p>}
      </div>
    </li>
  );
}
