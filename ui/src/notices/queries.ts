import { useQuery } from "@tanstack/react-query";
import { api, call, readAllPages } from "../api/client";

/** The feed tells of the changes that cause most notices, but not of the notices themselves. */
const POLL_MS = 15_000;

const readNotices = () =>
  readAllPages((cursor) =>
    call(api.GET("/v1/notices", { params: { query: { cursor, limit: 1000 } } })),
  );

export const useNotices = () =>
  useQuery({ queryKey: ["notices"], queryFn: readNotices, refetchInterval: POLL_MS }).data ?? [];
