import { queryOptions, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, byId, call, hasStatus, readAllPages } from "../api/client";
import { search, toEntries, type CategoryEntry } from "./directory";

const PAGE_SIZE = 1000;
/** A longer list is too costly to refetch at every change, so it is polled. */
const MAX_LIVE_CATEGORIES = 3 * PAGE_SIZE;
const POLL_MS = 30_000;

async function readDirectory(deleted: boolean, signal: AbortSignal) {
  const all = await readAllPages((cursor) => {
    const query = { deleted, cursor, limit: PAGE_SIZE };
    return call(api.GET("/v1/categories", { params: { query }, signal }));
  });
  return toEntries(all);
}

export function useCategories(text = "", deleted = false) {
  const isLong = (entries?: CategoryEntry[]) => (entries?.length ?? 0) > MAX_LIVE_CATEGORIES;
  return useQuery({
    queryKey: ["shop", "categories", deleted],
    queryFn: ({ signal }) => readDirectory(deleted, signal),
    select: (entries) => search(entries, text),
    refetchOnMount: ({ state }) => state.isInvalidated,
    staleTime: ({ state }) => (isLong(state.data) ? "static" : 0),
    refetchInterval: ({ state }) => (state.error ? 2000 : isLong(state.data) && POLL_MS),
  });
}

/** Every category, and after them the deleted ones, whose labels say so. */
export function useCategoriesEver() {
  const [current, deleted] = [useCategories().data ?? [], useCategories("", true).data ?? []];
  return [...current, ...deleted.map((entry) => ({ ...entry, label: `${entry.label} (deleted)` }))];
}

/** The server puts this in place of the ID of a category that is not the user's. */
export const OTHER_CATEGORY = "*";

/** Returns a function that gives a category's short, unique label. */
export function useCategoryLabels() {
  const entries = useCategories().data;
  return (id: string) =>
    entries?.find((entry) => entry.id === id)?.label ??
    (id === OTHER_CATEGORY ? "another category" : id);
}

export const categoryQuery = (id: string) =>
  queryOptions({
    queryKey: ["category", id, "settings"],
    queryFn: () => call(api.GET("/v1/categories/{id}", byId(id))),
  });

export const useCategory = (id: string) => useQuery(categoryQuery(id));

/** Whether the category does not exist. It stays true while a refetch clears the 404. */
export function useIsMissing(id: string) {
  const { error, isSuccess } = useCategory(id);
  const [wasMissing, setWasMissing] = useState(false);
  const isMissing = !isSuccess && (wasMissing || hasStatus(error, 404));
  if (isMissing !== wasMissing) setWasMissing(isMissing);
  return isMissing;
}
