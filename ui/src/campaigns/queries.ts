import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, byId, call, readAllPages } from "../api/client";
import type { Plan } from "../api/types";
import { RUNNING } from "./status";

/** A campaign can change without changing a category, so the feed misses it and we poll. */
const POLL_MS = 1000;
const RUNNING_POLL_MS = 5000;

const readPlans = (category?: string, status?: Plan["status"]) =>
  readAllPages((cursor) =>
    call(api.GET("/v1/plans", { params: { query: { category, status, cursor, limit: 1000 } } })),
  );

export const plansQuery = (category?: string) =>
  queryOptions({ queryKey: ["plans", category], queryFn: () => readPlans(category), gcTime: 0 });

export const usePlans = (category?: string) =>
  useQuery({ ...plansQuery(category), refetchInterval: POLL_MS });

/** The campaigns that run in a category, those with an end first. The feed tells of each start. */
export const useRunningPlans = (category: string) =>
  useQuery({
    queryKey: ["category", category, "running"],
    queryFn: async () =>
      (await Promise.all(RUNNING.map((status) => readPlans(category, status)))).flat(),
    refetchInterval: ({ state }) => (state.data?.length !== 0 ? RUNNING_POLL_MS : false),
  });

export const readPlan = (id: string) => call(api.GET("/v1/plans/{id}", byId(id)));

export const usePlan = (id: string) =>
  useQuery({
    queryKey: ["plan", id],
    queryFn: () => readPlan(id),
    refetchInterval: POLL_MS,
    gcTime: 0,
  });
