import { CloudOff, DatabaseZap } from "lucide-react";
import { useEffect, useRef } from "react";
import { OUTAGES } from "../api/explain";
import { refresh, pendingWrites } from "../api/queryClient";
import { useFeed } from "../api/useFeed";
import { isWorking, useReadiness } from "../api/useReadiness";
import { retractWarning } from "../kit/Toasts";
import { useStore } from "../lib/store";
import { pluralize } from "../lib/text";

const describeFault = (trouble?: string | null) =>
  trouble ? "is not working" : "cannot be reached";

/** Subscribes to the event feed, and shows a banner when the feed or a store is down. */
export function ConnectionBanner() {
  const feed = useFeed();
  const readiness = useReadiness();
  const postgres = !readiness || isWorking(readiness, "postgres");
  const redis = !readiness || isWorking(readiness, "redis");
  const waiting = useStore(pendingWrites);

  const wasDown = useRef(false);
  useEffect(() => {
    if (wasDown.current && postgres) void refresh();
    if (wasDown.current && postgres && redis) retractWarning(Object.values(OUTAGES));
    wasDown.current = !postgres || !redis;
  }, [postgres, redis]);

  if (!postgres || feed !== "live") {
    const isBusy = postgres && feed === "refused" && readiness !== undefined;
    const cause = !postgres
      ? `The database ${describeFault(readiness?.postgres_trouble)}.`
      : isBusy
        ? "Endcap is busy."
        : "Offline.";
    return (
      <p className="banner amber" role="alert">
        {postgres ? <CloudOff /> : <DatabaseZap />}
        <span>
          <strong>{cause}</strong>{" "}
          {waiting > 0 && !isBusy
            ? `${pluralize(waiting, "change")} will be saved when it is back. Keep this tab open.`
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
          <strong>Redis {describeFault(readiness?.redis_trouble)}.</strong> Your changes are saved
          and reach shoppers, whose pages may be slower.
        </span>
      </p>
    )
  );
}
