/** Parses a typed price into the API's decimal format. Blank input gives null. */
export function readPrice(typed: string): string | null {
  if (!typed.trim()) return null;
  const text = typed.replace(/[\s'’\p{Sc}]/gu, "");
  if (/^[1-9]\d{0,2},\d{3}$/.test(text)) {
    const [whole, decimal] = [text.replace(",", ""), text.replace(",", ".")];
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
  return (whole.replace(/\D/g, "") || "0") + (fraction ? `.${fraction}` : "");
}
