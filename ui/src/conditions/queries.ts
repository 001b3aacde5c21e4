import { useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";

const STALE_MS = 60_000;

/** The catalog's tags, brands, attributes and options. As suggestions, they may lag a little. */
export const useFacets = () =>
  useQuery({
    queryKey: ["facets"],
    queryFn: () => call(api.GET("/v1/facets")),
    staleTime: STALE_MS,
  }).data?.items ?? [];
