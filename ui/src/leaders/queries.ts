import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";
import type { QueryOf } from "../api/types";

export const SALES = "sales";

/** Without a category, the ranking is the whole shop's. */
export type Ranking = QueryOf<"/v1/trends">;

export const readLeaders = (query: Ranking) => call(api.GET("/v1/trends", { params: { query } }));

export const useLeaders = (ranking: Ranking) =>
  useQuery({
    queryKey: ["signals", "leaders", ranking],
    queryFn: () => readLeaders(ranking),
    placeholderData: keepPreviousData,
  });

/** The names of the metrics that the shop has sent signals for, with sales first. */
export const useMetrics = () =>
  useQuery({
    queryKey: ["signals", "metrics"],
    queryFn: () => call(api.GET("/v1/metrics")),
    select: ({ items }) =>
      items.map(({ name }) => name).sort((a, b) => Number(b === SALES) - Number(a === SALES)),
  });
