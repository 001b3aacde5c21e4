import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { ArrowDown, ArrowUp } from "lucide-react";
import { api, call } from "../api/client";
import { useCategoryLabels } from "../categories/queries";
import { toStableJson } from "../conditions/condition";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Picture } from "../kit/Picture";
import { QueryLoader } from "../kit/states";
import { useMetrics } from "../leaders/queries";
import { pluralize, formatNumber } from "../lib/text";
import { useDebounced } from "../lib/useDebounced";
import { ProductBadges } from "../shelf/ProductBadges";
import { metricsIn, namesOtherCategory, type RankKey } from "./keys";
import { summarize } from "./describe";
import "./recipes.css";

const PAGE_SIZE = 50;

interface Props {
  category: string;
  keys: RankKey[];
  /** How many of the first products to take as held. Without it, holds are as they are. */
  keep?: number;
}

/** Previews the order that the keys would give a category, and how far each product moves. */
export function Preview({ category: id, keys, keep: typed }: Props) {
  const labelOf = useCategoryLabels();
  const known = useMetrics().data;
  const missingMetrics = metricsIn(keys).filter((metric) => known && !known.includes(metric));
  const [rank, keep] = [useDebounced(toStableJson(keys), 250), useDebounced(typed, 250)];
  const namesOthers = namesOtherCategory(JSON.parse(rank) as RankKey[]);
  const preview = useInfiniteQuery({
    enabled: !namesOthers,
    // A refetch per signal is too costly, but a metric's first signal changes the whole order.
    queryKey: ["category", id, "ranking", rank, keep, missingMetrics],
    queryFn: async ({ pageParam: offset, signal }) => {
      const params = { path: { id }, query: { rank, keep, offset, limit: PAGE_SIZE } };
      const page = await call(api.GET("/v1/categories/{id}/ranking", { params, signal }));
      // A page stays on screen while the keys change, so it carries the keys that produced it.
      return { ...page, keys: JSON.parse(rank) as RankKey[] };
    },
    initialPageParam: 0,
    getNextPageParam: ({ next }, pages) => (next ? pages.length * PAGE_SIZE : null),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });

  if (namesOthers) {
    return (
      <p className="callout">It goes by a category that is not yours, so it has no preview.</p>
    );
  }
  return (
    <QueryLoader query={preview}>
      {({ pages }) => {
        const { shifted, total, keys } = pages[0]!;
        return (
          <>
            {missingMetrics.length > 0 && (
              <p className="callout amber">
                The shop has sent no {missingMetrics.join(" or ")} yet. Until it does, sorting by
                that moves nothing.
              </p>
            )}
            <small role="status">
              {shifted > 0
                ? `${formatNumber(shifted)} of ${pluralize(total, "product")} would change places`
                : total === 0
                  ? "This category has no products yet"
                  : `Nothing would move among its ${pluralize(total, "product")}`}
            </small>
            <ol className="ranking" aria-label="Preview" tabIndex={0}>
              {pages
                .flatMap((page) => page.items)
                .map((item) => (
                  <li key={item.position} className="row listed">
                    <small className="number">{formatNumber(item.position)}</small>
                    <Picture url={item.image_url} />
                    <div className="grow">
                      <div>
                        <strong className="clip">{item.name}</strong>
                        <ProductBadges item={item} />
                      </div>
                      <small>
                        {summarize(keys, item.values, labelOf).map((fact, nth) => (
                          <span key={nth}>{fact}</span>
                        ))}
                      </small>
                    </div>
                    <PositionChange by={item.from - item.position} />
                  </li>
                ))}
              {preview.hasNextPage && (
                <li className="more">
                  <Button tone="quiet" onClick={() => void preview.fetchNextPage()}>
                    Show more
                  </Button>
                </li>
              )}
            </ol>
          </>
        );
      }}
    </QueryLoader>
  );
}

function PositionChange({ by }: { by: number }) {
  if (by === 0) return null;
  return (
    <Badge tone={by > 0 ? "accent" : "danger"} icon={by > 0 ? ArrowUp : ArrowDown}>
      <span className="visually-hidden">{by > 0 ? "Rises by " : "Falls by "}</span>
      {formatNumber(Math.abs(by))}
    </Badge>
  );
}
