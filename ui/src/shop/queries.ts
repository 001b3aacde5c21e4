import { useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";
import type { Schemas } from "../api/types";

export type ShopStatus = Schemas["ShopStatus"];
export type Platform = Schemas["Platform"];

export const PLATFORMS: Record<Platform, string> = {
  shopify: "Shopify",
  medusa: "Medusa",
  vendure: "Vendure",
};

/** The feed reports neither pulls nor pushes, so their status is polled. */
export const POLL_MS = { busy: 1000, idle: 5000 };

export const useShop = () =>
  useQuery({
    queryKey: ["shop", "status"],
    queryFn: () => call(api.GET("/v1/shop")),
    refetchInterval: ({ state: { data } }) =>
      data?.syncing || data?.categories.some(({ state }) => state === "sending")
        ? POLL_MS.busy
        : POLL_MS.idle,
  });

export const syncShop = (confirm_removals?: number) =>
  call(api.POST("/v1/shop/sync", { body: { confirm_removals } }));
