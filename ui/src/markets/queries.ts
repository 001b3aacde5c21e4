import { useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";

/** A shop has at most 50 markets, so one page lists them all. */
export const useMarkets = () =>
  useQuery({
    queryKey: ["shop", "markets"],
    queryFn: async () => (await call(api.GET("/v1/markets"))).items,
  });
