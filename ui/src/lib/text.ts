const numbers = new Intl.NumberFormat(undefined, { maximumFractionDigits: 2 });

export const formatNumber = (value: number | string) => numbers.format(Number(value));

export const pluralize = (n: number, one: string, many = `${one}s`) =>
  `${formatNumber(n)} ${n === 1 ? one : many}`;

/** Lists up to `max` names, and counts the rest: "Hats, Caps, and 3 others". */
export function listSome(names: string[], max: number) {
  const more = names.length - max;
  const shown = more > 0 ? [...names.slice(0, max), pluralize(more, "other")] : names;
  return new Intl.ListFormat("en").format(shown);
}

export const capitalize = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const toSentence = (text: string) => capitalize(text) + (/[.?!]$/.test(text) ? "" : ".");

const prices = new Map<string, Intl.NumberFormat>();

export function formatPrice(product: { price?: string | null; currency?: string | null }) {
  const { price, currency } = product;
  if (!price || !currency) return price ?? "";
  const format =
    prices.get(currency) ?? new Intl.NumberFormat(undefined, { style: "currency", currency });
  prices.set(currency, format);
  return format.format(price as `${number}`);
}

/** Returns the URL only if it is HTTP or HTTPS, since other schemes can run scripts. */
export const safeHttpUrl = (url?: string | null) => (url && /^https?:\/\//i.test(url) ? url : null);

export const slugify = (name: string) =>
  (name.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join("-");
