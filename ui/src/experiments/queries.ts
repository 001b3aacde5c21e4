import { useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";
import type { Plan, QueryOf, Schemas } from "../api/types";

export type TestResult = Schemas["TestResult"];

const RUNNING_POLL_MS = 15_000;

/** The feed refetches it when sales arrive or an order changes, but a period can pass with neither. */
export const useResult = (plan: Plan, query: QueryOf<"/v1/plans/{id}/result">) =>
  useQuery({
    queryKey: ["signals", "result", plan.id, plan.revision, plan.status, query],
    queryFn: ({ signal }) =>
      call(api.GET("/v1/plans/{id}/result", { params: { path: { id: plan.id }, query }, signal })),
    refetchInterval: plan.status === "active" ? RUNNING_POLL_MS : false,
    gcTime: 0,
  });
