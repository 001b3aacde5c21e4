import type { Category } from "../api/types";
import { formatDate, formatDateTime, formatTime } from "../lib/time";

/** Formats a time, omitting the date if it is today. */
export const formatRecent = (time: string) =>
  formatDate(time) === formatDate(Date.now()) ? formatTime(time) : formatDateTime(time);

/** Explains what hiding does to a Shopify collection, which cannot hide products. */
export function shopifyHideNote(category?: Category) {
  if (!category?.collection) return undefined;
  return category.push
    ? "Shopify cannot hide a product, so in the shop it goes last"
    : "Shopify still shows it: this order is not sent to the shop";
}
