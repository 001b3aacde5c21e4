import { notifyManager, QueryCache, QueryClient, type Query } from "@tanstack/react-query";
import { createStore } from "../lib/store";
import { hasStatus, isTransient } from "./client";

/** How many writes are queued or under way. */
export const pendingWrites = createStore(0);

const ERROR_REFETCH_MS = 2000;

// A refetch while writes are queued would overwrite their optimistic updates.
const hasNoPendingWrites = () => pendingWrites.get() === 0;

// The default scheduler is a timer, so a quick second key press could act on a stale order.
notifyManager.setScheduler(queueMicrotask);

export const queryClient = new QueryClient({
  queryCache: new QueryCache({
    onError: (error) => {
      if (hasStatus(error, 401)) queryClient.setQueryData(["session"], null);
    },
  }),
  defaultOptions: {
    queries: {
      networkMode: "always",
      retry: (failures, error) => failures < 1 && isTransient(error),
      refetchInterval: ({ state }) =>
        isTransient(state.error) && hasNoPendingWrites() && ERROR_REFETCH_MS,
      refetchOnWindowFocus: hasNoPendingWrites,
    },
    mutations: { networkMode: "always" },
  },
});

const awaitingRefetch = new WeakSet<Query>();

function refetchWhenLoaded(query: Query) {
  if (awaitingRefetch.has(query)) return;
  awaitingRefetch.add(query);
  const { queryKey } = query;
  const refetch = async () => {
    if (hasNoPendingWrites()) await queryClient.invalidateQueries({ queryKey, exact: true });
  };
  void query.promise?.then(refetch, () => undefined).finally(() => awaitingRefetch.delete(query));
}

/** Refetches the queries under a key, unless writes are queued: those refetch when done. */
export async function refresh(...queryKey: string[]) {
  if (!hasNoPendingWrites()) return;
  // An invalidation does not restart a query's first fetch, which may have read before the change.
  for (const query of queryClient.getQueryCache().findAll({ queryKey, fetchStatus: "fetching" })) {
    if (query.state.data === undefined) refetchWhenLoaded(query);
  }
  await queryClient.invalidateQueries({ queryKey });
}
