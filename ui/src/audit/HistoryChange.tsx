import { useState } from "react";
import { Link } from "wouter";
import type { HistoryItem } from "../api/types";
import { UndoChange } from "../arrange/UndoChange";
import { CategoryLink } from "../categories/CategoryLink";
import { Badge } from "../kit/Badge";
import { address, categoryPath } from "../lib/address";
import { formatNumber } from "../lib/text";
import { formatTime } from "../lib/time";
import { tell } from "./tell";

const FOLDED_LINES = 3;

const SOURCES: Partial<Record<HistoryItem["source"], string>> = {
  undo: "Undo",
  import: "Import",
  plan_start: "Campaign start",
  plan_end: "Campaign end",
  expiry: "Expired",
  recipe: "Recipe",
  rule: "Rule for members",
  shopify: "Shopify",
  product_deletion: "Product deleted",
};

interface Props {
  /** All from one change in one category. */
  lines: HistoryItem[];
  withCategory: boolean;
}

export function HistoryChange({ lines, withCategory }: Props) {
  const [isOpen, setOpen] = useState(false);
  const { at, category, change, version, reason, source, action } = lines[0]!;
  const shown = isOpen ? lines : lines.slice(0, FOLDED_LINES);
  return (
    <li className="change">
      <time dateTime={at}>{formatTime(at)}</time>
      <div className="grow">
        {shown.map((line) => {
          const [who, did, what, rest] = tell(line);
          return (
            <p key={line.product ?? ""}>
              <strong>{who}</strong>
              {did}
              <strong title={line.product ?? undefined}>{what}</strong>
              {rest}
            </p>
          );
        })}
        {shown.length < lines.length && (
          <button className="link" onClick={() => setOpen(true)}>
            Show {formatNumber(lines.length - shown.length)} more
          </button>
        )}
        {reason && <p className="muted">“{reason}”</p>}
      </div>
      {action !== "respace" && <UndoChange {...{ change, source }} />}
      {SOURCES[source] && <Badge>{SOURCES[source]}</Badge>}
      {withCategory && <CategoryLink id={category} />}
      <Link
        href={address(categoryPath(category), { version })}
        title="See the order after this change"
      >
        Version {version}
      </Link>
    </li>
  );
}
