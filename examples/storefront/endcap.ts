import { settings } from "./settings.ts";

export const PAGE_SIZE = 24;

const TIMEOUT_MS = 5000;
const PASSED_ON = [...settings.facets, "in_stock", "price_min", "price_max", "sort", "market"];

export interface Item {
  id: string;
  name: string;
  price: string | null;
  compare_at_price: string | null;
  currency: string | null;
  image_url: string | null;
  url: string | null;
  brand: string | null;
  in_stock: boolean;
}

export interface CategoryPage {
  name: string;
  total: number;
  items: Item[];
  facets?: Record<string, { value: string; count: number }[]>;
}

/** Endcap's answer to a request that it will not serve, such as one for an unknown category. */
export class Refusal extends Error {
  status: number;

  constructor(status: number, detail: string) {
    super(detail);
    this.status = status;
  }
}

/** The one call that a page needs: its products in the merchandisers' order, and the filters' counts. */
export async function fetchPage(category: string, choices: URLSearchParams, page: number) {
  const query = new URLSearchParams([...choices].filter(([name]) => PASSED_ON.includes(name)));
  query.set("facets", settings.facets.join());
  query.set("limit", String(PAGE_SIZE));
  query.set("offset", String((page - 1) * PAGE_SIZE));
  const response = await fetch(
    `${settings.endcapUrl}/v1/categories/${encodeURIComponent(category)}/top?${query}`,
    {
      headers: { authorization: `Bearer ${settings.token}` },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    },
  );
  if (response.ok) return (await response.json()) as CategoryPage;
  throw new Refusal(response.status, await response.text());
}
