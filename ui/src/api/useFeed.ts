import { useEffect, useState } from "react";
import { queryClient, refresh } from "./queryClient";
import type { Schemas } from "./types";

const RECONNECT_MS = 2000;

/** How long news is gathered before a read. Rankings are dear, and a busy shop always has sales. */
const BATCH_MS = { order: 200, signals: 2000 };

const pending = new Set<string>();

/** Reads again what is under this key, once for all that happens within a moment. */
function refreshSoon(ms: number, ...key: string[]) {
  const name = JSON.stringify(key);
  if (pending.has(name)) return;
  pending.add(name);
  setTimeout(function read() {
    // Starting again would keep a slow read from ever ending.
    if (queryClient.isFetching({ queryKey: key }) > 0 && ms > BATCH_MS.order)
      return void setTimeout(read, ms);
    pending.delete(name);
    void refresh(...key);
  }, ms);
}

/** Rankings show products too, and a category's only its members. */
function refreshShop() {
  refreshSoon(BATCH_MS.order, "shop");
  refreshSoon(BATCH_MS.signals, "signals");
}

/** A feed that is refused got an answer, although browsers do not say which. */
type FeedState = "live" | "refused" | "lost";

/** Keeps what is on screen up to date with the feed, which it opens again whenever it ends. */
export function useFeed(): FeedState {
  const [state, setState] = useState<FeedState>("live");

  useEffect(() => {
    let feed: EventSource | undefined;
    let reconnectTimer: number | undefined;

    function close() {
      clearTimeout(reconnectTimer);
      feed?.close();
    }

    function disconnect(reason: FeedState) {
      close();
      setState(reason);
      // The feed also ends with the session.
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
