import type { Category } from "../api/types";
import { formatDate, formatDateTime, formatTime } from "../lib/time";

/** Formats a time, omitting the date if it is today. */
export const formatRecent = (time: string) =>
  formatDate(time) === formatDate(Date.now()) ? formatTime(time) : formatDateTime(time);

/** Only Shopify keeps an order of its own. Other shops' storefronts ask Endcap for theirs. */
export const isInShopify = (category?: Pick<Category, "collection">) =>
  Boolean(category?.collection?.startsWith("gid://shopify/"));

/** Explains what hiding does to a Shopify collection, which cannot hide products. */
export function shopifyHideNote(category?: Pick<Category, "collection" | "push">, them = "it") {
  if (!isInShopify(category)) return undefined;
  return category?.push
    ? "Shopify cannot hide a product, so in the shop it goes last"
    : `Shopify still shows ${them}: this order is not sent to the shop`;
}
