import type { Category } from "../api/types";
import { formatDate, formatDateTime, formatTime } from "../lib/time";

/** Without the date, if that is today's. */
export const formatRecent = (time: string) =>
  formatDate(time) === formatDate(Date.now()) ? formatTime(time) : formatDateTime(time);

/** What hiding does in the shop, where that is not what the word promises. */
export function shopifyHideNote(category?: Category) {
  if (!category?.collection) return undefined;
  return category.push
    ? "Shopify cannot hide a product, so in the shop it goes last"
    : "Shopify still shows it: this order is not sent to the shop";
}
