import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";
import type { QueryOf } from "../api/types";

/** Signals are not in the feed, so their figures are read again this often. */
export const REREAD_MS = 10_000;

export const SALES = "sales";

/** Without a category, the ranking is the whole shop's. */
export type Ranking = QueryOf<"/v1/leaders"> & { category?: string };

export const readLeaders = ({ category: id, ...query }: Ranking) =>
  id
    ? call(api.GET("/v1/categories/{id}/leaders", { params: { path: { id }, query } }))
    : call(api.GET("/v1/leaders", { params: { query } }));

export const useLeaders = (ranking: Ranking) =>
  useQuery({
    queryKey: ["shop", "leaders", ranking],
    queryFn: () => readLeaders(ranking),
    placeholderData: keepPreviousData,
    refetchInterval: REREAD_MS,
  });

/** The names of the metrics that the shop has sent signals for, with sales first. */
export const useMetrics = () =>
  useQuery({
    queryKey: ["shop", "metrics"],
    queryFn: () => call(api.GET("/v1/metrics")),
    select: ({ items }) =>
      items.map(({ name }) => name).sort((a, b) => Number(b === SALES) - Number(a === SALES)),
  });
