import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { actorName } from "../audit/Actor";
import { readHistory } from "../audit/readHistory";
import { useSession } from "../session/session";

const MARKED_MS = 8000;

/** A category's latest change, and who else has just changed each product. */
export function useColleagues(category: string) {
  const { id: own } = useSession();
  const { data: recent, isFetchedAfterMount } = useQuery({
    queryKey: ["category", category, "recent"],
    queryFn: () => readHistory({ category, limit: 50 }),
    select: (page) => page.items,
  });
  const version = recent?.[0]?.version;
  const [known, setKnown] = useState<number>();
  if (known === undefined && version !== undefined && isFetchedAfterMount) setKnown(version);

  useEffect(() => {
    const timer = setTimeout(() => setKnown(version), MARKED_MS);
    return () => clearTimeout(timer);
  }, [version]);

  const news = recent?.filter(
    (item) => item.version > (known ?? Infinity) && item.actor_id !== own,
  );
  return {
    latest: recent?.filter((item) => item.version === version) ?? [],
    isNews: news?.[0]?.version === version,
    whoChanged(id: string) {
      const item = news?.find(({ product }) => product === id);
      return item && actorName(item);
    },
  };
}

export type Colleagues = ReturnType<typeof useColleagues>;
