/** Reads products of an order by their IDs, wherever they are in it. */

import { useQuery } from "@tanstack/react-query";
import { MAX_SLICE, readSlice, type ShelfSource, type Slice } from "./source";

/** Proxies commonly refuse an address of over 8 kB. */
const MAX_QUERY_LENGTH = 6000;

function toBatches(ids: string[]) {
  const batches: string[][] = [];
  let length = Infinity;
  for (const id of ids) {
    const own = encodeURIComponent(`${JSON.stringify(id)},`).length;
    if (length + own > MAX_QUERY_LENGTH) {
      batches.push([]);
      length = 0;
    }
    batches.at(-1)!.push(id);
    length += own;
  }
  return batches;
}

/** Returns those that are members, as they were arranged, whatever the source's filter. */
export async function readMembers(source: ShelfSource, wanted: string[], signal?: AbortSignal) {
  const { category, plan, at, version } = source;
  const found: Slice = { version: 0, total: 0, rows: [] };
  for (const ids of toBatches(wanted)) {
    const slice = await readSlice({ category, plan, at, version, ids }, 0, MAX_SLICE, signal);
    found.rows.push(...slice.rows);
    found.version = slice.version;
  }
  return { ...found, total: found.rows.length };
}

export const membersKey = ({ category, plan, at, version }: ShelfSource) => [
  "category",
  category,
  "members",
  [plan, at, version],
];

/** Follows some products. The result is undefined until it has loaded, and if none are asked for. */
export function useMembers(source: ShelfSource, ids: string[]) {
  const { data } = useQuery({
    queryKey: [...membersKey(source), ids],
    queryFn: ({ signal }) => readMembers(source, ids, signal),
    enabled: ids.length > 0,
    gcTime: 0,
  });
  return data && new Map(data.rows.map(({ item }) => [item.id, item]));
}
