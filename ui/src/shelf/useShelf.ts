import { hashKey, keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { queryClient } from "../api/queryClient";
import { useDelayedFlag } from "../lib/useDebounced";
import type { Layout } from "./geometry";
import { readStretch, type Source, type Stretch } from "./source";
import { useViewport } from "./useViewport";

const STEP = 60;
const HELD = 5 * STEP;
const SCROLL_PAUSE_MS = 40;

/**
 * An order of any length, of which only the stretch around what is in sight is held. That stretch
 * comes from one request, so no product is ever shown twice or left out.
 */
export function useShelf(source: Source, layout: Layout) {
  const identity = hashKey([source]);
  // Going to another time keeps a person's place on the shelf.
  const list = hashKey([{ ...source, at: undefined, version: undefined }]);
  const [held, setHeld] = useState({ list, offset: 0 });
  const offset = held.list === list ? held.offset : 0;

  const queryKey = ["category", source.category, "order", source, offset];
  const query = useQuery({
    queryKey,
    queryFn: async ({ signal }) => ({
      ...(await readStretch(source, offset, HELD, signal)),
      identity,
    }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  // Another search's or time's products stay only for as long as a quick answer takes.
  const isOutdated = useDelayedFlag(query.data !== undefined && query.data.identity !== identity);
  const { version = 0, total = 0, rows = [] } = (!isOutdated && query.data) || {};
  const viewport = useViewport(layout, total);
  const { element, start } = viewport;

  const wanted = Math.max(0, Math.floor(start / STEP) - 1) * STEP;
  useEffect(() => {
    const timer = setTimeout(() => setHeld({ list, offset: wanted }), SCROLL_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [list, wanted]);

  useEffect(() => {
    element?.scrollTo(0, 0);
  }, [element, list, layout]);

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

    /** Shows a change ahead of the server's answer. The next read replaces it. */
    foresee(change: (stretch: Stretch) => Stretch) {
      if (!queryClient.getQueryData(queryKey)) return;
      void queryClient.cancelQueries({ queryKey }, { revert: false, silent: true });
      queryClient.setQueryData<Stretch>(queryKey, (stretch) => stretch && change(stretch));
    },
  };
}

export type Shelf = ReturnType<typeof useShelf>;
