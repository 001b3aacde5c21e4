import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";
import { explain } from "../api/explain";
import { useCategoryLabels } from "../categories/queries";
import { Picture } from "../kit/Picture";
import { capitalize, pluralize } from "../lib/text";
import { useDebounced } from "../lib/useDebounced";
import { readSlice, type ShelfSource } from "../shelf/source";
import { isBlank, toStableJson, type Condition } from "./condition";
import { describeCondition } from "./describe";

const MAX_COUNTED = 200;
const MAX_SHOWN = 12;

async function readMatches(where: string, source: ShelfSource | undefined, signal: AbortSignal) {
  if (source) {
    const { rows, total } = await readSlice({ ...source, where }, 0, MAX_SHOWN, signal);
    return { products: rows.map(({ item }) => item), total, isMore: false };
  }
  const query = { where, limit: MAX_COUNTED };
  const { items, next } = await call(api.GET("/v1/products", { params: { query }, signal }));
  return { products: items.slice(0, MAX_SHOWN), total: items.length, isMore: Boolean(next) };
}

/** Describes a condition, and previews its matches in `source` or in the whole catalog. */
export function Matches({ condition, source }: { condition: Condition; source?: ShelfSource }) {
  const category = useCategoryLabels();
  const where = useDebounced(isBlank(condition) ? "" : toStableJson(condition), 300);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["shop", "matches", where, source],
    queryFn: ({ signal }) => readMatches(where, source, signal),
    enabled: Boolean(where),
    placeholderData: keepPreviousData,
  });
  if (isBlank(condition)) return null;
  return (
    <div className="matches" aria-busy={isPlaceholderData || where !== toStableJson(condition)}>
      <p role="status">
        {capitalize(describeCondition(condition, category))}
        {data && (
          <strong>
            : {data.isMore && "over "}
            {pluralize(data.total, "match", "matches")} in{" "}
            {source ? category(source.category) : "the catalog"}
          </strong>
        )}
      </p>
      {error && <p className="callout amber">{explain(error)}</p>}
      <div className="row">
        {data?.products.map(({ id, name, image_url }) => (
          <span key={id} title={name}>
            <Picture url={image_url} />
          </span>
        ))}
      </div>
    </div>
  );
}
