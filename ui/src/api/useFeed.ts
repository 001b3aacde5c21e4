import { useEffect, useState } from "react";
import { queryClient, refresh } from "./queryClient";
import type { Schemas } from "./types";

const RECONNECT_MS = 2000;

/** How long events are batched before a refetch. Signals are frequent and costly to rank. */
const BATCH_MS = { order: 200, signals: 2000, notices: 2000 };

const pending = new Set<string>();

/** Refetches the queries under a key once for all the events that arrive within `ms`. */
function refreshSoon(ms: number, ...key: string[]) {
  const name = JSON.stringify(key);
  if (pending.has(name)) return;
  pending.add(name);
  setTimeout(function read() {
    // Wait for a running fetch, because restarting a slow one would keep it from finishing.
    if (queryClient.isFetching({ queryKey: key }) > 0 && ms > BATCH_MS.order)
      return void setTimeout(read, ms);
    pending.delete(name);
    void refresh(...key);
  }, ms);
}

/** Sales rankings and notices are refetched too, since they depend on products and membership. */
function refreshShop() {
  refreshSoon(BATCH_MS.order, "shop");
  refreshSoon(BATCH_MS.signals, "signals");
  refreshSoon(BATCH_MS.notices, "notices");
}

/** `refused` means that the server answered with an error; `lost`, that it did not answer. */
type FeedState = "live" | "refused" | "lost";

/** Refetches queries as server-sent events arrive, and reconnects when the stream ends. */
export function useFeed(): FeedState {
  const [state, setState] = useState<FeedState>("live");

  useEffect(() => {
    let feed: EventSource | undefined;
    let reconnectTimer: ReturnType<typeof setTimeout> | undefined;

    function close() {
      clearTimeout(reconnectTimer);
      feed?.close();
    }

    function disconnect(reason: FeedState) {
      close();
      setState(reason);
      // The stream also ends when the session expires, so check the session.
      void refresh("session");
      reconnectTimer = setTimeout(open, RECONNECT_MS);
    }

    function open() {
      close();
      // Browsers allow six connections to a host, so a tab in the background gives up its own.
      if (document.hidden) return;
      feed = new EventSource("/v1/feed?all=true");
      feed.onerror = () => disconnect(feed?.readyState === EventSource.CLOSED ? "refused" : "lost");
      feed.addEventListener("reset", () => {
        setState("live");
        void refresh();
      });
      feed.addEventListener("catalog", refreshShop);
      feed.addEventListener("signals", () => refreshSoon(BATCH_MS.signals, "signals"));
      feed.onmessage = ({ data }: MessageEvent<string>) => {
        const { category } = JSON.parse(data) as Schemas["FeedEvent"];
        refreshSoon(BATCH_MS.order, "category", category);
        refreshShop();
      };
    }

    const listeners = new AbortController();
    document.addEventListener("visibilitychange", open, listeners);
    addEventListener("online", open, listeners);
    addEventListener("offline", () => disconnect("lost"), listeners);
    open();
    return () => {
      listeners.abort();
      close();
    };
  }, []);

  return state;
}
