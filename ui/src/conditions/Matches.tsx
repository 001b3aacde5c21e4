import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";
import { explain } from "../api/explain";
import { useCategoryLabels } from "../categories/queries";
import { Picture } from "../kit/Picture";
import { capitalize, pluralize } from "../lib/text";
import { useDebounced } from "../lib/useDebounced";
import { readStretch, type Source } from "../shelf/source";
import { isBlank, toText, type Condition } from "./condition";
import { describeCondition } from "./words";

const COUNTED = 200;
const SHOWN = 12;

async function readMatches(where: string, source: Source | undefined, signal: AbortSignal) {
  if (source) {
    const { rows, total } = await readStretch({ ...source, where }, 0, SHOWN, signal);
    return { products: rows.map(({ item }) => item), total, isMore: false };
  }
  const query = { where, limit: COUNTED };
  const { items, next } = await call(api.GET("/v1/products", { params: { query }, signal }));
  return { products: items.slice(0, SHOWN), total: items.length, isMore: Boolean(next) };
}

/** A condition in words, with what it matches in an order, or else in the whole catalog. */
export function Matches({ condition, source }: { condition: Condition; source?: Source }) {
  const category = useCategoryLabels();
  const where = useDebounced(isBlank(condition) ? "" : toText(condition), 300);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["shop", "matches", where, source],
    queryFn: ({ signal }) => readMatches(where, source, signal),
    enabled: Boolean(where),
    placeholderData: keepPreviousData,
  });
  if (isBlank(condition)) return null;
  return (
    <div className="matches" aria-busy={isPlaceholderData || where !== toText(condition)}>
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
