import { api, call } from "../api/client";
import type { Schemas } from "../api/types";

/** Which order a shelf shows. */
export interface Source {
  category: string;
  /** The order as it would be under this plan. */
  plan?: string;
  /** The order as it was at this time, or at this version. */
  at?: string;
  version?: number;
  /** As shoppers see it, rather than as it was arranged. */
  served?: boolean;
  /** Only the products with these words in their id, name or SKUs. */
  q?: string;
  /** Only those that match this condition, as JSON. */
  where?: string;
}

/** Empty if the shelf shows every member; else a text that tells this narrowing from others. */
export const narrowingOf = ({ q = "", where = "" }: Source) => where + q;

/** A served order tells less about each product than a curated one. */
export type Item = Schemas["ServedItem"] & Partial<Schemas["CuratedItem"]>;

export interface Row {
  /** Its place on the shelf, from 0. Under a filter this is not its position. */
  index: number;
  item: Item;
}

/** Some rows of an order, all from one version. */
export interface Stretch {
  version: number;
  total: number;
  rows: Row[];
}

export const MAX_STRETCH = 1000;

export async function readStretch(
  source: Source,
  offset: number,
  limit: number,
  signal?: AbortSignal,
): Promise<Stretch> {
  const { category, plan, at, version, served, q, where } = source;
  const asking = <Query>(query: Query) => ({
    params: { path: { id: plan ?? category }, query: { offset, limit, ...query } },
    signal,
  });
  const curated = () =>
    plan
      ? call(api.GET("/v1/plans/{id}/products", asking({ category, q, where })))
      : call(api.GET("/v1/categories/{id}/products", asking({ q, where, at, version })));
  const forShoppers = () =>
    plan
      ? call(api.GET("/v1/plans/{id}/preview", asking({ category })))
      : call(api.GET("/v1/categories/{id}/top", asking({ at, version })));

  const page = await (served ? forShoppers() : curated());
  const rows = page.items.map((item, nth) => ({ index: offset + nth, item }));
  return { version: page.version, total: page.total, rows };
}

/** A point in an order's past, as addresses give it: a time, or a version. */
export const pointOf = (text?: string) =>
  text && /^\d+$/.test(text) ? { version: Number(text) } : { at: text };

export const isInThePast = ({ at, version }: Source) => at !== undefined || version !== undefined;
