import { useQuery } from "@tanstack/react-query";
import { api, byId, call, readAllPages } from "../api/client";

/** A campaign can change without changing a category, so the feed misses it and we poll. */
const POLL_MS = 1000;

const readPlans = (category?: string) =>
  readAllPages((cursor) =>
    call(api.GET("/v1/plans", { params: { query: { category, cursor, limit: 1000 } } })),
  );

export const usePlans = (category?: string) =>
  useQuery({
    queryKey: ["plans", category],
    queryFn: () => readPlans(category),
    refetchInterval: POLL_MS,
    gcTime: 0,
  });

export const readPlan = (id: string) => call(api.GET("/v1/plans/{id}", byId(id)));

export const usePlan = (id: string) =>
  useQuery({
    queryKey: ["plan", id],
    queryFn: () => readPlan(id),
    refetchInterval: POLL_MS,
    gcTime: 0,
  });
