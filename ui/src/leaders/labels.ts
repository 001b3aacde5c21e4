import type { Schemas } from "../api/types";
import { capitalize } from "../lib/text";
import type { Ranking } from "./queries";

export const metricOptions = (metrics: string[]) =>
  Object.fromEntries(metrics.map((metric) => [metric, capitalize(metric)]));

const CURRENT: Record<Schemas["Interval"], string> = {
  day: "today",
  week: "this week",
  month: "this month",
  all: "of all time",
};

export const FIGURES: Record<Schemas["Figure"], string> = {
  total: "Total",
  previous: "Period before",
  gain: "Gain",
};

export const nameOf = ({ name, deleted }: Schemas["Trend"]) =>
  deleted ? `${name} (deleted)` : name;

/** Names the earlier period that a ranking is compared with. */
export function describePrevious({ period, days }: Ranking, page: Schemas["Trends"]) {
  if (days) return `the ${days} days before${page.previous_until ? ", up to this hour" : ""}`;
  if (!page.previous_until) return `the ${period} before`;
  return `${period === "day" ? "yesterday" : `last ${period}`} by this time`;
}

/** Such as "sales this week" or "gain in revenue today". */
export function describeBoard({ metric, period, by }: Schemas["Board"]) {
  if (by === "previous") return `${metric} of the ${period} before`;
  return `${by === "gain" ? "gain in " : ""}${metric} ${CURRENT[period]}`;
}
