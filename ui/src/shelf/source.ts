import { api, call } from "../api/client";
import type { Schemas } from "../api/types";

/** Which order a shelf shows. */
export interface ShelfSource {
  category: string;
  /** The order as it would be under this plan. */
  plan?: string;
  /** Edits go to the user's own draft for this category. That is `plan`, once the first has made it. */
  isProposing?: boolean;
  /** The order as it was at this time, or at this version. */
  at?: string;
  version?: number;
  /** As shoppers see it, rather than as it was arranged. */
  served?: boolean;
  /** The market whose stock and prices a served order has. A plan's preview takes none. */
  market?: string;
  /** Only the products with these words in their id, name or SKUs. */
  q?: string;
  /** Only those that match this condition, as JSON. */
  where?: string;
  /** Only these products. */
  ids?: string[];
}

/** Returns a key that identifies the search and filter, or "" if there is neither. */
export const filterKeyOf = ({ q = "", where = "" }: ShelfSource) => where + q;

/** A served order has fewer fields per product than a curated one. */
export type Item = Omit<Schemas["ServedItem"], "brand" | "external_id"> &
  Partial<Schemas["CuratedItem"]>;

export interface ShelfRow {
  /** The zero-based index on the shelf. Under a filter it differs from the position. */
  index: number;
  item: Item;
}

/** Some rows of an order, all from one version. */
export interface Slice {
  version: number;
  total: number;
  rows: ShelfRow[];
}

export const MAX_SLICE = 1000;

export async function readSlice(
  source: ShelfSource,
  offset: number,
  limit: number,
  signal?: AbortSignal,
): Promise<Slice> {
  const { category, plan, at, version, served, market, q, where } = source;
  const ids = source.ids && JSON.stringify(source.ids);
  const requestOptions = <Query>(query: Query) => ({
    params: { path: { id: plan ?? category }, query: { offset, limit, ...query } },
    signal,
  });
  const readCurated = () =>
    plan
      ? call(api.GET("/v1/plans/{id}/products", requestOptions({ category, q, where, ids })))
      : call(
          api.GET("/v1/categories/{id}/products", requestOptions({ q, where, ids, at, version })),
        );
  const readServed = () =>
    plan
      ? call(api.GET("/v1/plans/{id}/preview", requestOptions({ category })))
      : call(api.GET("/v1/categories/{id}/top", requestOptions({ at, version, market })));

  const page = await (served ? readServed() : readCurated());
  const rows = page.items.map((item, nth) => ({ index: offset + nth, item }));
  return { version: page.version, total: page.total, rows };
}

/** Parses a URL parameter that is either a version number or a time. */
export const parseTimeOrVersion = (text?: string) =>
  text && /^\d+$/.test(text) ? { version: Number(text) } : { at: text };

export const isInThePast = ({ at, version }: ShelfSource) =>
  at !== undefined || version !== undefined;

/** Whether edits become steps of a campaign, and so change nothing for shoppers yet. */
export const isDrafting = ({ plan, isProposing = false }: ShelfSource) =>
  plan !== undefined || isProposing;
