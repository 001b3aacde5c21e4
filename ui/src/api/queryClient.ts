import { notifyManager, QueryCache, QueryClient } from "@tanstack/react-query";
import { createStore } from "../lib/store";
import { hasStatus, isTransient } from "./client";

/** How many writes are queued or under way. */
export const pendingWrites = createStore(0);

const ERROR_REFETCH_MS = 2000;

// The screen runs ahead of the server while writes are queued, and a read would set it back.
const hasNoPendingWrites = () => pendingWrites.get() === 0;

// With the default, a timer, a quick second key press could act on the order before the first.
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

/** Reads again all that is on screen under this key. Queued writes do so once they are through. */
export async function refresh(...queryKey: string[]) {
  if (hasNoPendingWrites()) await queryClient.invalidateQueries({ queryKey });
}
