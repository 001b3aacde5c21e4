import { useQuery } from "@tanstack/react-query";
import { api, byId, call } from "../api/client";
import type { Schemas } from "../api/types";
import { POLL_MS } from "../shop/queries";

export type PushStatus = Schemas["PushStatus"];

/** Call this only for a category that is a Shopify collection. */
export const usePushStatus = (id: string) =>
  useQuery({
    queryKey: ["category", id, "shopify"],
    queryFn: () => call(api.GET("/v1/categories/{id}/shopify", byId(id))),
    refetchInterval: ({ state }) => POLL_MS[state.data?.state === "sending" ? "busy" : "idle"],
  });

export const setPush = (id: string, push: boolean) =>
  call(api.PUT("/v1/categories/{id}", { ...byId(id), body: { push } }));

/** Most shops have no deliveries, and this lets the category page hide that tab. */
export function useHasDeliveries(id: string) {
  const params = { path: { id }, query: { limit: 1 } };
  const { data } = useQuery({
    queryKey: ["delivered", id],
    queryFn: () => call(api.GET("/v1/categories/{id}/deliveries", { params })),
    staleTime: "static",
    gcTime: 0,
  });
  return Boolean(data?.items.length);
}
