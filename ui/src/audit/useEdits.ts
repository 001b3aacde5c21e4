import { api, call } from "../api/client";
import type { Plan, QueryOf, Schemas } from "../api/types";
import { useInfiniteList } from "../api/useInfiniteList";
import type { Recipe } from "../recipes/queries";

/** An edit need not change a category, so the feed misses it and we poll. */
const POLL_MS = 5000;
const PAGE_SIZE = 50;

type Versions<Kind, T> = { kind: Kind; before: T | null; after: T | null };

/** The API's schema leaves the shape of the two versions open. */
export type Edit = Omit<Schemas["RecordedEdit"], "kind" | "before" | "after"> &
  (Versions<"recipe", Recipe> | Versions<"plan", Plan>);

/** Reads the edits to recipes and campaigns, newest first. A null query matches none. */
export const useEdits = (query: QueryOf<"/v1/history/edits"> | null) =>
  useInfiniteList<Edit>(
    ["edits", query],
    async (cursor) => {
      if (!query) return { items: [], next: null };
      const params = { query: { ...query, cursor, limit: PAGE_SIZE } };
      const { items, next } = await call(api.GET("/v1/history/edits", { params }));
      return { items: items as Edit[], next };
    },
    POLL_MS,
  );
