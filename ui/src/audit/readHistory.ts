import { api, call } from "../api/client";
import type { QueryOf, Schemas } from "../api/types";

/** The cast is safe, because the route returns CSV only when `format` asks for it. */
export const readHistory = (query: Omit<QueryOf<"/v1/history">, "format">) =>
  call(api.GET("/v1/history", { params: { query } })) as Promise<Schemas["Page_HistoryItem"]>;
