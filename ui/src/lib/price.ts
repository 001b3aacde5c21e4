function decimalsOf(currency?: string | null) {
  if (!currency || !/^[a-z]{3}$/i.test(currency)) return 2;
  const format = new Intl.NumberFormat("en", { style: "currency", currency });
  return Math.max(format.resolvedOptions().maximumFractionDigits ?? 2, 2);
}

/** Parses a typed price into the API's decimal format. Blank input gives null. */
export function readPrice(typed: string, currency?: string | null): string | null {
  const decimals = decimalsOf(currency);
  if (!typed.trim()) return null;
  const text = typed.replace(/[\s'’\p{Sc}]/gu, "");
  const [, before, mark, after = ""] = /^([1-9]\d{0,2})([.,])(\d{3})$/.exec(text) ?? [];
  if (mark && (mark === "," || decimals < 3)) {
    const [whole, decimal] = [before + after, Number(`${before}.${after}`).toFixed(decimals)];
    throw new Error(`The price “${text}” can be read in two ways. Write ${whole} or ${decimal}`);
  }
  const [, whole, fraction] =
    /^(\d+|(?=[.,]\d))(?:[.,](\d*))?$/.exec(text) ??
    /^(\d{1,3}(?:,\d{3})+)(?:\.(\d*))?$/.exec(text) ??
    /^(\d{1,3}(?:\.\d{3})+)(?:,(\d*))?$/.exec(text) ??
    [];
  if (whole === undefined) {
    throw new Error(`“${typed.trim()}” is not a price. Write it as 12.50 or 12,50`);
  }
  if (fraction && /[1-9]/.test(fraction.slice(decimals))) {
    throw new Error(`The price “${text}” has more than ${decimals} decimals`);
  }
  return (whole.replace(/\D/g, "") || "0") + (fraction ? `.${fraction}` : "");
}
