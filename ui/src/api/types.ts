import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

export type Action = Schemas["Action"];
export type CatalogWrite = Schemas["CatalogItem"];
export type Category = Schemas["Category"];
export type Credential = Schemas["Credential"];
export type HistoryItem = Schemas["HistoryItem"];
export type HistoryPart = Schemas["HistoryChange"];
export type Market = Schemas["Market"];
export type MarketFields = Schemas["MarketFields"];
export type Notice = Schemas["Notice"];
export type Op = Schemas["Op"];
export type Place = Schemas["Place"];
export type Plan = Schemas["Plan"];
export type Product = Schemas["Product"];
export type Receipt = Schemas["Receipt"];
export type Role = Schemas["Role"];
export type Session = Schemas["Session"];
export type UndosReceipt = Schemas["UndosReceipt"];
export type User = Schemas["User"];

/** The query parameters of a GET route. */
export type QueryOf<Path extends keyof paths> = paths[Path] extends {
  get: { parameters: { query?: infer Query } };
}
  ? NonNullable<Query>
  : never;
