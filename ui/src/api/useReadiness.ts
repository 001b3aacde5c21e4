import { useQuery } from "@tanstack/react-query";
import { api, call } from "./client";
import type { Schemas } from "./types";

const POLL_MS = 1500;
const TIMEOUT_MS = 4000;

export type StoreName = "postgres" | "redis";

export type Readiness = Schemas["Readiness"];

export const isWorking = (readiness: Readiness, store: StoreName) =>
  readiness[store] && !readiness[`${store}_trouble`];

/** Polls whether Endcap reaches Postgres and Redis. Returns undefined if Endcap is silent. */
export function useReadiness(): Readiness | undefined {
  const { data, isError } = useQuery({
    queryKey: ["stores"],
    // Requests without cookies use separate connections, so hung reads cannot block this one.
    queryFn: () =>
      call(api.GET("/readyz", { credentials: "omit", signal: AbortSignal.timeout(TIMEOUT_MS) })),
    refetchInterval: POLL_MS,
    retry: false,
  });
  return isError ? undefined : data;
}
