/**
 * A virtualized grid or list of the products in one order, called a shelf.
 *
 * A `ShelfSource` (`source.ts`) says which order to show: live, past or planned, and curated or as
 * served. `useViewport` tracks the size and scroll offset, and `geometry.ts` turns them into a
 * range of cards. `useShelf` loads the rows around that range, and `ShelfView` renders a `Card` for
 * each visible one. Selection and editing are in `../arrange`.
 */
import { hashKey, keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { queryClient } from "../api/queryClient";
import { useDelayedFlag } from "../lib/useDebounced";
import type { Layout } from "./geometry";
import { membersKey } from "./members";
import { filterKeyOf, readSlice, type ShelfSource, type Slice } from "./source";
import { useViewport } from "./useViewport";

const WINDOW_STEP = 60;
const WINDOW_SIZE = 5 * WINDOW_STEP;
const SCROLL_DEBOUNCE_MS = 40;

/**
 * Loads a window of rows around the viewport, so an order can have any length. The window comes
 * from one request, so no product is shown twice or left out.
 */
export function useShelf(source: ShelfSource, layout: Layout) {
  const sourceKey = hashKey([source]);
  // This key omits the time, so that stepping through history keeps the scroll position.
  const listKey = hashKey([{ ...source, at: undefined, version: undefined }]);
  const [loaded, setLoaded] = useState({ listKey, offset: 0 });
  const offset = loaded.listKey === listKey ? loaded.offset : 0;

  const queryKey = ["category", source.category, "order", sourceKey, offset];
  const query = useQuery({
    queryKey,
    queryFn: async ({ signal }) => ({
      ...(await readSlice(source, offset, WINDOW_SIZE, signal)),
      sourceKey,
    }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  // The previous source's rows stay briefly while the new ones load, to avoid flicker.
  const isOutdated = useDelayedFlag(query.data !== undefined && query.data.sourceKey !== sourceKey);
  const { version = 0, total = 0, rows = [] } = (!isOutdated && query.data) || {};
  const viewport = useViewport(layout, total);
  const { element, start } = viewport;

  const wanted = Math.max(0, Math.floor(start / WINDOW_STEP) - 1) * WINDOW_STEP;
  useEffect(() => {
    const timer = setTimeout(() => setLoaded({ listKey, offset: wanted }), SCROLL_DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [listKey, wanted]);

  useEffect(() => {
    element?.scrollTo(0, 0);
  }, [element, listKey, layout]);

  return {
    source,
    layout,
    query,
    isLoaded: query.data !== undefined && !isOutdated,
    viewport,
    version,
    total,
    rows,
    at: (index: number) => rows.find((row) => row.index === index),
    find: (id?: string) => rows.find((row) => row.item.id === id),

    /**
     * Changes the cached rows, and the products that are followed by ID, before the server responds.
     * The next refetch replaces them. Returns a function that puts them back sooner.
     */
    updateOptimistically(change: (slice: Slice, isFiltered: boolean) => Slice) {
      const before = [queryKey, membersKey(source)].flatMap((key) =>
        queryClient.getQueriesData<Slice>({ queryKey: key }).flatMap(([ownKey, slice]) => {
          if (!slice) return [];
          const isFiltered = key !== queryKey || Boolean(filterKeyOf(source));
          void queryClient.cancelQueries({ queryKey: ownKey }, { revert: false, silent: true });
          queryClient.setQueryData(ownKey, change(slice, isFiltered));
          return { ownKey, slice };
        }),
      );
      return () => before.forEach(({ ownKey, slice }) => queryClient.setQueryData(ownKey, slice));
    },
  };
}

export type Shelf = ReturnType<typeof useShelf>;
