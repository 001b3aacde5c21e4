import { useQuery } from "@tanstack/react-query";
import { api, call } from "./client";

const ASK_MS = 1500;
const PATIENCE_MS = 4000;

/** Whether Endcap reaches Postgres and Redis. Undefined while Endcap itself does not say. */
export function useStores() {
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
