import { useQuery } from "@tanstack/react-query";
import { api, byId, call } from "../api/client";
import { useInfiniteList } from "../api/useInfiniteList";
import { useDebounced } from "../lib/useDebounced";

/** The products that match a text, without the members of the category `outside`. */
export function useCatalog(text: string, outside?: string, deleted?: boolean) {
  const query = { q: useDebounced(text.trim()) || undefined, outside, deleted, limit: 50 };
  return useInfiniteList(["shop", "catalog", query], (cursor) =>
    call(api.GET("/v1/products", { params: { query: { ...query, cursor } } })),
  );
}

export const productQuery = (id: string) => ({
  queryKey: ["shop", "product", id],
  queryFn: () => call(api.GET("/v1/products/{id}", byId(id))),
  // A form must start from the product as it is now.
  gcTime: 0,
});

export const useProduct = (id: string) => useQuery(productQuery(id));
