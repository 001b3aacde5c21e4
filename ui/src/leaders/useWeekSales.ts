import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";
import { SALES, useMetrics } from "./queries";

/** Proxies commonly refuse a URL of more than 8 kB. */
const MAX_QUERY_LENGTH = 6000;

/** What each of these products has sold this week. Empty in a shop that sends no sales. */
export function useWeekSales(category: string, products: string[]) {
  const hasSales = useMetrics().data?.includes(SALES) ?? false;
  const { data } = useQuery({
    queryKey: ["signals", "sales", category, products.toSorted()],
    queryFn: async ({ signal }) => {
      const read = (product: string[]) => {
        const query = { category, product, metric: SALES, period: "week" as const };
        return call(api.GET("/v1/totals", { params: { query }, signal }));
      };
      const responses = await Promise.all(batches(products).map(read));
      return new Map(responses.flatMap(({ items }) => items).map(({ id, total }) => [id, total]));
    },
    enabled: hasSales,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (id: string) => data?.get(id);
}

function batches(products: string[]) {
  let length = 0;
  const batchOf = (id: string) =>
    Math.floor((length += `&product=${encodeURIComponent(id)}`.length) / MAX_QUERY_LENGTH);
  return [...Map.groupBy(products, batchOf).values()];
}
