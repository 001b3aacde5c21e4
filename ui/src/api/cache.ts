import { notifyManager, QueryCache, QueryClient } from "@tanstack/react-query";
import { createStore } from "../lib/store";
import { hasStatus, isPassing } from "./client";

/** How many writes are queued or under way. */
export const unsaved = createStore(0);

const RECOVER_MS = 2000;

// The screen runs ahead of the server while writes are queued, and a read would set it back.
const isSettled = () => unsaved.get() === 0;

// With the default, a timer, a quick second key press could act on the order before the first.
notifyManager.setScheduler(queueMicrotask);

export const cache = new QueryClient({
  queryCache: new QueryCache({
    onError: (error) => {
      if (hasStatus(error, 401)) cache.setQueryData(["session"], null);
    },
  }),
  defaultOptions: {
    queries: {
      networkMode: "always",
      retry: (failures, error) => failures < 1 && isPassing(error),
      refetchInterval: ({ state }) => isPassing(state.error) && isSettled() && RECOVER_MS,
      refetchOnWindowFocus: isSettled,
    },
    mutations: { networkMode: "always" },
  },
});

/** Reads again all that is on screen under this key. Queued writes do so once they are through. */
export async function refresh(...queryKey: string[]) {
  if (isSettled()) await cache.invalidateQueries({ queryKey });
}
