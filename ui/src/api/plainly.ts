/** Words for the refusals whose `code` covers many causes. */

import { toSentence } from "../lib/text";
import { formatDateTime } from "../lib/time";
import type { Problem } from "./client";

/** What forms call the API's fields. */
const LABELS: Record<string, string> = {
  name: "the name",
  id: "the ID",
  price: "the price",
  compare_at_price: "the compare-at price",
  currency: "the currency",
  image_url: "the image address",
  url: "the page address",
  reason: "the reason",
  position: "the position",
  until: "the end",
  starts_at: "the start",
  ends_at: "the end",
  from: "the earlier time",
  to: "the later time",
  at: "the time",
  version: "the version",
  password: "the password",
};

const QUOTED = /"((?:[^"\\]|\\.)*)"/g;
const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z/g;
const UUID = / ?[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;
const FLAG = /(^|\s)--\w/;
const FOR_PROGRAMMERS =
  /[`[\]{}]|(^|\s)(--\w|\/\w)|\w_\w|[A-Z]\w*-[A-Z]\w|Bearer|JSON|\bops\b|expected |column \d/;

const unquoted = (text: string) => text.replace(QUOTED, "");

/** Changes Endcap's own words in a text, and leaves the shop's, which are in quotes. */
const outsideQuotes = (text: string, change: (words: string) => string) =>
  text
    .split(QUOTED)
    .map((part, nth) => (nth % 2 ? `“${part.replace(/\\(["\\])/g, "$1")}”` : change(part)))
    .join("");

/** For a refusal that names the one field at fault. */
export function explainField({ field, rule, passed, after }: Problem) {
  const label = field && LABELS[field.split(".").at(-1)!];
  if (!label) return undefined;
  if (passed)
    return toSentence(`${label} (${formatDateTime(passed)}) has passed. Choose a later time`);
  if (after) return toSentence(`${label} must be after the start (${formatDateTime(after)})`);
  return rule && toSentence(`${label} ${rule}`);
}

/** The refusal's own words with local times and the forms' labels, if they then suit a person. */
export function plainly({ detail = "", product, names }: Problem) {
  const [cause = "", ...advice] = detail
    .replace(/`(\w+)`/g, (whole, field: string) => LABELS[field] ?? whole)
    .replace(UUID, "")
    .replace(`product ${JSON.stringify(product)}`, () => JSON.stringify(names?.product ?? product))
    .split(/; (?=(?:[^"]*"[^"]*")*[^"]*$)/);
  const suits = (clause: string) => !FOR_PROGRAMMERS.test(unquoted(clause));
  if (!cause || !suits(cause)) return undefined;
  const reword = (words: string) =>
    words.replace(TIME, (time) => formatDateTime(time)).replace(/\bplan(?=s?\b)/g, "campaign");
  return [cause, ...advice.filter(suits)]
    .map((clause) => toSentence(outsideQuotes(clause, reword)))
    .join(" ");
}

/** A file's faults name its own cells and headers, so only advice for the command line goes. */
export function withoutFlags(text: string) {
  const lines = text.split("\n").map((line) =>
    line
      .split(/(?<=[.;]) /)
      .filter((clause) => !FLAG.test(unquoted(clause)))
      .join(" ")
      .replace(/;$/, "."),
  );
  return lines.filter(Boolean).join("\n") || undefined;
}
