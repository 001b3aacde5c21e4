import type { PlatformProcess } from "./process";

/** Every product of the trials comes in these. */
export const SIZES = ["S", "M"];

export interface Offer {
  price: number | null;
  compareAt: number | null;
  inStock: boolean;
}

/** A product as the platform's own storefront API shows it to an anonymous shopper. */
export interface Listing {
  id: string;
  name: string;
  currency: string;
  variants: Offer[];
}

/**
 * A real platform, as its merchant and its shoppers use it: through its own APIs alone. Products and
 * categories go by the handle that they were made with. Prices are in the first market, and include tax.
 */
export interface Platform {
  process: PlatformProcess;
  /** Endcap's settings, with a key that has the least permissions. */
  settings: Record<string, string>;
  /** Endcap's ids of the markets, where `""` is the shop's own fields. */
  markets: string[];
  /** Wrong settings that only this platform has, each with part of the cure. */
  mistakes(): Promise<[Record<string, string>, string][]>;

  addProducts(handles: string[]): Promise<void>;
  setStock(handle: string, size: number, units: number): Promise<void>;
  setPrice(handle: string, size: number, price: number): Promise<void>;
  setSale(handle: string, isOn: boolean): Promise<void>;
  setDraft(handle: string, isDraft: boolean): Promise<void>;
  /** Changes its handle too. */
  rename(handle: string, name: string): Promise<void>;
  /** Takes it off sale in the last market alone, as far as the platform can. */
  withdraw(handle: string): Promise<void>;
  deleteProduct(handle: string): Promise<void>;
  /** Makes the category if it is new. */
  setMembers(category: string, handles: string[]): Promise<void>;
  deleteCategory(category: string): Promise<void>;

  /** Checks out and pays for the second size. Returns the order's id, and its line's total without tax. */
  order(handle: string, units: number, market?: string): Promise<{ id: string; net: number }>;
  /** Takes one unit back, and refunds it. */
  returnUnit(order: string): Promise<void>;
  /** Refunds this share of what was paid, and takes nothing back. */
  refund(order: string, share: number): Promise<void>;
  cancel(order: string): Promise<void>;

  /** Pages through all products, with what Endcap needs of each. */
  listings(market: string): Promise<Listing[]>;
  /** The ids of each category's products, by its handle. */
  categories(): Promise<Record<string, string[]>>;
}

/** The platforms' answers are too large to describe, and the trials fail on any surprise in them. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;

export async function send(method: string, url: string, headers: object, body?: object) {
  const response = await fetch(url, {
    method,
    // A connection is not kept, since the trials kill the platform.
    headers: { "content-type": "application/json", connection: "close", ...headers },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${url}: ${response.status} ${text}`);
  return { json: JSON.parse(text) as Json, headers: response.headers };
}

export const chunks = <T>(all: T[], size: number) =>
  Array.from({ length: Math.ceil(all.length / size) }, (_, n) =>
    all.slice(n * size, (n + 1) * size),
  );
