import { useQuery } from "@tanstack/react-query";
import { api, call } from "./client";
import type { Schemas } from "./types";

const ASK_MS = 1500;
const PATIENCE_MS = 4000;

export type Store = "postgres" | "redis";

export type Stores = Schemas["Readiness"];

export const isWorking = (stores: Stores, store: Store) =>
  stores[store] && !stores[`${store}_trouble`];

/** Whether Endcap reaches Postgres and Redis. Undefined while Endcap itself does not say. */
export function useStores(): Stores | undefined {
  const { data, isError } = useQuery({
    queryKey: ["stores"],
    // Without cookies it has connections of its own, so reads that hang cannot hold it up.
    queryFn: () =>
      call(api.GET("/readyz", { credentials: "omit", signal: AbortSignal.timeout(PATIENCE_MS) })),
    refetchInterval: ASK_MS,
    retry: false,
  });
  return isError ? undefined : data;
}
