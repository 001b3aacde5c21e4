import { api, call } from "../api/client";
import type { HistoryPart } from "../api/types";
import { useInfiniteList, type PagedList } from "../api/useInfiniteList";
import { firstRow, toEntries, type Entry } from "./entries";
import { useEdits } from "./useEdits";
import type { HistoryQuery } from "./useHistoryFilters";

const PAGE_SIZE = 50;
const MIN_CHANGES = 10;
const MAX_PARTS = 1000;

/** A change has a part for each of its categories, so a page reads on until it has a few changes. */
async function readParts(query: HistoryQuery, start?: string) {
  const items: HistoryPart[] = [];
  for (let cursor = start; ;) {
    const params = { query: { ...query, cursor, limit: Math.max(PAGE_SIZE, items.length) } };
    const { items: found, next } = await call(api.GET("/v1/history/changes", { params }));
    items.push(...found);
    const changes = new Set(items.map((part) => firstRow(part).change)).size;
    if (!next || changes >= MIN_CHANGES || items.length >= MAX_PARTS) return { items, next };
    cursor = next;
  }
}

/** An edit has no product, action or change, so a filter on one of those leaves edits out. */
function toEditsQuery(query: HistoryQuery) {
  const { category, actor, actor_kind, actor_id, from, to } = query;
  const matchesNone = query.q ?? query.action ?? query.change;
  return matchesNone ? null : { category, actor, actor_kind, actor_id, from, to };
}

/** The time before which a list has not been read yet. */
function horizonOf<T>({ data, hasNextPage }: PagedList<T>, timeOf: (item: T) => string) {
  const last = data?.at(-1);
  return hasNextPage && last ? Date.parse(timeOf(last)) : -Infinity;
}

/** Pages through changes to orders, writes to products and edits as if they were one list. */
export function useHistory(query: HistoryQuery): PagedList<Entry> {
  const parts = useInfiniteList(["shop", "history", query], (cursor) => readParts(query, cursor));
  const writes = useInfiniteList(["shop", "catalog history", query], (cursor) =>
    call(
      api.GET("/v1/history/catalog", { params: { query: { ...query, cursor, limit: PAGE_SIZE } } }),
    ),
  );
  const edits = useEdits(toEditsQuery(query));

  const lists = [parts, writes, edits];
  const horizons = [
    horizonOf(parts, (part) => firstRow(part).at),
    horizonOf(writes, ({ at }) => at),
    horizonOf(edits, ({ at }) => at),
  ];
  const horizon = Math.max(...horizons);
  const isFolded = (entry: Entry) =>
    query.automatic === false && !("change" in entry) && entry.actor_kind === "system";

  function merge() {
    if (!parts.data || !writes.data || !edits.data) return undefined;
    const all = toEntries(parts.data, writes.data, edits.data).filter((entry) => !isFolded(entry));
    // An entry at the horizon may lack some parts, and an older one may not be the next in time.
    const complete = all.filter(({ at }) => Date.parse(at) > horizon);
    return complete.length > 0 ? complete : all.slice(0, 1);
  }

  return {
    data: merge(),
    error: parts.error ?? writes.error ?? edits.error,
    errorUpdateCount: Math.max(...lists.map((list) => list.errorUpdateCount)),
    isPlaceholderData: lists.some((list) => list.isPlaceholderData),
    hasNextPage: horizon > -Infinity,
    fetchNextPage: () => lists[horizons.indexOf(horizon)]!.fetchNextPage(),
    refetch: () => Promise.all(lists.map((list) => list.refetch())),
  };
}
