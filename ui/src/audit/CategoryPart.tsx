import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { explain } from "../api/explain";
import type { HistoryPart } from "../api/types";
import { CategoryLink } from "../categories/CategoryLink";
import { formatNumber } from "../lib/text";
import { buildUrl, categoryPath } from "../lib/url";
import { Actor } from "./Actor";
import { readHistory } from "./readHistory";
import { useDescribeChange } from "./useDescribeChange";
import type { HistoryQuery } from "./useHistoryFilters";

const PAGE_SIZE = 200;

interface Props {
  part: HistoryPart;
  query: HistoryQuery;
  /** Controls to show beside it. */
  children?: ReactNode;
}

/** What a change did in one category. */
export function CategoryPart({ part: { total, items, rest }, query, children }: Props) {
  const { category, change, version } = items[0]!;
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
    <div className="change-part">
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
      </div>
      {children}
      {!query.category && <CategoryLink id={category} />}
      <Link
        href={buildUrl(categoryPath(category), { version })}
        title="See the order after this change"
      >
        Version {version}
      </Link>
    </div>
  );
}
