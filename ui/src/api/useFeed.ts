import { useEffect, useState } from "react";
import { refresh } from "./cache";
import type { Schemas } from "./types";

const GATHER_MS = 200;
const RECONNECT_MS = 2000;

/** Keeps what is on screen up to date with the feed. Returns whether the feed is connected. */
export function useFeed(): boolean {
  const [connected, setConnected] = useState(true);

  useEffect(() => {
    const changed = new Set<string>();
    let feed: EventSource | undefined;
    let retry: number | undefined;

    function flush() {
      for (const category of changed) void refresh("category", category);
      void refresh("shop");
      changed.clear();
    }

    function close() {
      clearTimeout(retry);
      feed?.close();
    }

    function drop() {
      close();
      setConnected(false);
      // The feed also ends with the session.
      void refresh("session");
      retry = setTimeout(open, RECONNECT_MS);
    }

    function open() {
      close();
      // Browsers allow six connections to a host, so a tab in the background gives up its own.
      if (document.hidden) return;
      feed = new EventSource("/v1/feed");
      feed.onerror = drop;
      feed.addEventListener("reset", () => {
        setConnected(true);
        void refresh();
      });
      feed.onmessage = ({ data }: MessageEvent<string>) => {
        if (changed.size === 0) setTimeout(flush, GATHER_MS);
        changed.add((JSON.parse(data) as Schemas["FeedEvent"]).category);
      };
    }

    const listeners = new AbortController();
    document.addEventListener("visibilitychange", open, listeners);
    addEventListener("online", open, listeners);
    addEventListener("offline", drop, listeners);
    open();
    return () => {
      listeners.abort();
      close();
    };
  }, []);

  return connected;
}
