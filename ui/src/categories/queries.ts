import { queryOptions, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, byId, call, hasStatus, readAllPages } from "../api/client";
import { search, toEntries, type Entry } from "./directory";

const PAGE = 1000;
/** More than this many are too dear to read again at every change, so a timer does it. */
const MOST_FOLLOWED = 3 * PAGE;
const POLL_MS = 30_000;

async function readDirectory(deleted: boolean, signal: AbortSignal) {
  const all = await readAllPages((cursor) => {
    const query = { deleted, cursor, limit: PAGE };
    return call(api.GET("/v1/categories", { params: { query }, signal }));
  });
  return toEntries(all);
}

/** Every category that matches the text. */
export function useCategories(text = "", deleted = false) {
  const isLong = (entries?: Entry[]) => (entries?.length ?? 0) > MOST_FOLLOWED;
  return useQuery({
    queryKey: ["shop", "categories", deleted],
    queryFn: ({ signal }) => readDirectory(deleted, signal),
    select: (entries) => search(entries, text),
    refetchOnMount: ({ state }) => state.isInvalidated,
    staleTime: ({ state }) => (isLong(state.data) ? "static" : 0),
    refetchInterval: ({ state }) => (state.error ? 2000 : isLong(state.data) && POLL_MS),
  });
}

/** What to call a category where its whole name may not fit, or may not tell it apart. */
export function useCategoryLabels() {
  const entries = useCategories().data;
  return (id: string) => entries?.find((entry) => entry.id === id)?.label ?? id;
}

export const categoryQuery = (id: string) =>
  queryOptions({
    queryKey: ["category", id, "settings"],
    queryFn: () => call(api.GET("/v1/categories/{id}", byId(id))),
  });

export const useCategory = (id: string) => useQuery(categoryQuery(id));

/** Whether there is no such category. Asking again clears the error, but not this. */
export function useIsGone(id: string) {
  const { error, isSuccess } = useCategory(id);
  const [wasGone, setWasGone] = useState(false);
  const isGone = !isSuccess && (wasGone || hasStatus(error, 404));
  if (isGone !== wasGone) setWasGone(isGone);
  return isGone;
}
