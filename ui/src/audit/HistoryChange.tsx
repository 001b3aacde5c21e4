import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { explain } from "../api/explain";
import type { HistoryItem, QueryOf, Schemas } from "../api/types";
import { UndoChange } from "../arrange/UndoChange";
import { CategoryLink } from "../categories/CategoryLink";
import { Badge } from "../kit/Badge";
import { buildUrl, categoryPath } from "../lib/url";
import { formatNumber } from "../lib/text";
import { formatExactTime } from "../lib/time";
import { Actor } from "./Actor";
import { readHistory } from "./readHistory";
import { useDescribeChange } from "./useDescribeChange";

const PAGE_SIZE = 200;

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

/** The server words a campaign's reason itself, in the API's term. */
function describeReason(reason: string, plan?: string | null) {
  if (plan) return reason.replace(/^Plan “/, "Campaign “");
  return reason.includes("“") ? reason : `“${reason}”`;
}

interface Props {
  change: Schemas["HistoryChange"];
  /** The filters that matched this change, which also apply to its further rows. */
  query: QueryOf<"/v1/history">;
}

export function HistoryChange({ change: { total, items, rest }, query }: Props) {
  const { at, category, change, version, reason, plan, source, action } = items[0]!;
  const more = useInfiniteQuery({
    queryKey: ["rows", change, category, query],
    queryFn: ({ pageParam: cursor }) =>
      readHistory({ ...query, change, category, cursor, limit: PAGE_SIZE }),
    initialPageParam: rest ?? undefined,
    getNextPageParam: (page) => page.next,
    enabled: false,
    gcTime: 0,
  });
  const shown = [...items, ...(more.data?.pages.flatMap((page) => page.items) ?? [])];
  const describeChange = useDescribeChange(items);
  const left = total - shown.length;
  return (
    <li className="change">
      <time dateTime={at}>{formatExactTime(at)}</time>
      <div className="grow">
        {shown.map((line) => {
          const [, verb, what, details] = describeChange(line);
          return (
            <p key={line.product ?? ""}>
              <Actor of={line} />
              {verb}
              <strong title={line.product ?? undefined}>{what}</strong>
              {details}
            </p>
          );
        })}
        {left > 0 && (
          <button
            className="link"
            onClick={() => void more.fetchNextPage({ cancelRefetch: false })}
          >
            Show {left > PAGE_SIZE && `${PAGE_SIZE} of `}
            {formatNumber(left)} more
          </button>
        )}
        {more.error && (
          <p className="callout danger" role="alert">
            {explain(more.error)}
          </p>
        )}
        {reason && <p className="muted">{describeReason(reason, plan)}</p>}
      </div>
      {action !== "respace" && <UndoChange {...{ change, source }} />}
      {SOURCES[source] && <Badge>{SOURCES[source]}</Badge>}
      {!query.category && <CategoryLink id={category} />}
      <Link
        href={buildUrl(categoryPath(category), { version })}
        title="See the order after this change"
      >
        Version {version}
      </Link>
    </li>
  );
}
