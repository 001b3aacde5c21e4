import { CloudOff, DatabaseZap } from "lucide-react";
import { useEffect, useRef } from "react";
import { refresh, unsaved } from "../api/cache";
import { useFeed } from "../api/useFeed";
import { isWorking, useStores } from "../api/useStores";
import { useStore } from "../lib/store";
import { count } from "../lib/text";

const fault = (trouble?: string | null) => (trouble ? "is not working" : "cannot be reached");

/** Keeps every page live, and says so when it cannot. */
export function Connection() {
  const feed = useFeed();
  const stores = useStores();
  const postgres = !stores || isWorking(stores, "postgres");
  const redis = !stores || isWorking(stores, "redis");
  const waiting = useStore(unsaved);

  const wasDown = useRef(false);
  useEffect(() => {
    if (wasDown.current && postgres) void refresh();
    wasDown.current = !postgres || !redis;
  }, [postgres, redis]);

  if (!postgres || feed !== "live") {
    const isBusy = postgres && feed === "refused" && stores !== undefined;
    const cause = !postgres
      ? `The database ${fault(stores?.postgres_trouble)}.`
      : isBusy
        ? "Endcap is busy."
        : "Offline.";
    return (
      <p className="banner amber" role="alert">
        {postgres ? <CloudOff /> : <DatabaseZap />}
        <span>
          <strong>{cause}</strong>{" "}
          {waiting > 0 && !isBusy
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
          <strong>Redis {fault(stores?.redis_trouble)}.</strong> Your changes are saved and reach
          shoppers, whose pages may be slower.
        </span>
      </p>
    )
  );
}
