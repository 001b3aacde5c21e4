import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";
import type { QueryOf, Schemas } from "../api/types";
import { useQueryParams } from "../lib/url";
import { validateDate } from "../lib/validators";
import { addPeriods, fromInput, today } from "../lib/time";

type PlacementParams = Record<"first" | "last" | "brand" | "category", string>;

/** Reads every page, because the totals are summed in the browser. */
async function readAllPlacements(query: QueryOf<"/v1/placements">) {
  const read = (cursor?: string) =>
    call(
      api.GET("/v1/placements", { params: { query: { ...query, cursor, limit: 1000 } } }),
    ) as Promise<Schemas["Placements"]>;
  let all = await read();
  while (all.next) {
    const page = await read(all.next);
    all = { ...page, items: [...all.items, ...page.items] };
  }
  return all;
}

/** Reads the placements that the URL selects; by default, this month's. */
export function usePlacements() {
  const [given, setParams] = useQueryParams<PlacementParams>({
    first: validateDate,
    last: validateDate,
  });
  const { last = today(), first = `${last.slice(0, -2)}01`, brand, category } = given;
  const [from, to] = [first, addPeriods(last, 1, "day")].map(fromInput);
  const query = { from, to, brand, category };
  const placements = useQuery({
    queryKey: ["shop", "placements", query],
    queryFn: () => readAllPlacements(query),
    placeholderData: keepPreviousData,
  });
  return { params: { first, last, brand, category }, setParams, query, placements };
}
