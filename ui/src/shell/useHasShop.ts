import { useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";

/** Whether a shop is connected, or has settings that do not work yet. Those change only at a restart. */
export const useHasShop = () =>
  useQuery({
    queryKey: ["has shop"],
    queryFn: () => call(api.GET("/v1/shopify")),
    select: ({ configured, shop }) => configured || shop !== null,
    staleTime: Infinity,
  }).data ?? false;
