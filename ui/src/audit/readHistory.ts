import { api, call } from "../api/client";
import type { QueryOf, Schemas } from "../api/types";

/** The route answers CSV only when asked to. */
export const readHistory = (query: Omit<QueryOf<"/v1/history">, "format">) =>
  call(api.GET("/v1/history", { params: { query } })) as Promise<Schemas["Page_HistoryItem"]>;
