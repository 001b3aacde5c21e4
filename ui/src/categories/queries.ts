import { useQuery } from "@tanstack/react-query";
import { api, byId, call } from "../api/client";
import { useList } from "../api/useList";
import { useDebounced } from "../lib/useDebounced";

export function useCategories(text = "") {
  const query = { q: useDebounced(text.trim()) || undefined, limit: 48 };
  return useList(["shop", "categories", query], (cursor) =>
    call(api.GET("/v1/categories", { params: { query: { ...query, cursor } } })),
  );
}

export const useCategory = (id: string) =>
  useQuery({
    queryKey: ["category", id, "settings"],
    queryFn: () => call(api.GET("/v1/categories/{id}", byId(id))),
  });
