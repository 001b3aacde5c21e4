import { CloudOff, DatabaseZap } from "lucide-react";
import { useEffect, useRef } from "react";
import { refresh, unsaved } from "../api/cache";
import { useFeed } from "../api/useFeed";
import { useStores } from "../api/useStores";
import { useStore } from "../lib/store";
import { count } from "../lib/text";

/** Keeps every page live, and says so when it cannot. */
export function Connection() {
  const connected = useFeed();
  const { postgres = true, redis = true } = useStores() ?? {};
  const waiting = useStore(unsaved);

  const wasDown = useRef(false);
  useEffect(() => {
    if (wasDown.current && postgres) void refresh();
    wasDown.current = !postgres || !redis;
  }, [postgres, redis]);

  if (!postgres || !connected) {
    return (
      <p className="banner amber" role="alert">
        {postgres ? <CloudOff /> : <DatabaseZap />}
        <span>
          <strong>{postgres ? "Offline." : "The database cannot be reached."}</strong>{" "}
          {waiting > 0
            ? `${count(waiting, "change")} will be saved when it is back. Keep this tab open.`
            : "What you see may be out of date. Reconnecting…"}
        </span>
      </p>
    );
  }
  return (
    !redis && (
      <p className="banner" role="alert">
        <DatabaseZap />
        <span>
          <strong>Redis cannot be reached.</strong> Your changes are saved and reach shoppers, whose
          pages may be slower.
        </span>
      </p>
    )
  );
}
