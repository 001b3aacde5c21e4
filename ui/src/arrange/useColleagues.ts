import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { actorName } from "../audit/Actor";
import { readHistory } from "../audit/readHistory";
import { useSession } from "../session/session";

const HIGHLIGHT_MS = 8000;

/** A category's latest change, and who else has just changed each product. */
export function useColleagues(category: string) {
  const { id: ownId } = useSession();
  const { data: recent, isFetchedAfterMount } = useQuery({
    queryKey: ["category", category, "recent"],
    queryFn: () => readHistory({ category, limit: 50 }),
    select: (page) => page.items,
  });
  const version = recent?.[0]?.version;
  const [seenVersion, setSeenVersion] = useState<number>();
  if (seenVersion === undefined && version !== undefined && isFetchedAfterMount)
    setSeenVersion(version);

  useEffect(() => {
    const timer = setTimeout(() => setSeenVersion(version), HIGHLIGHT_MS);
    return () => clearTimeout(timer);
  }, [version]);

  const colleagueChanges = recent?.filter(
    (item) => item.version > (seenVersion ?? Infinity) && item.actor_id !== ownId,
  );
  return {
    latest: recent?.filter((item) => item.version === version) ?? [],
    isByColleague: colleagueChanges?.[0]?.version === version,
    whoChanged(id: string) {
      const item = colleagueChanges?.find(({ product }) => product === id);
      return item && actorName(item);
    },
  };
}

export type Colleagues = ReturnType<typeof useColleagues>;
