import { pluralize } from "../lib/text";
import type { TestResult } from "./queries";

export const HOUR = 3600;
const DAY = 24 * HOUR;
const ROUND_LIFTS = [0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005];
const MIN_PERIODS = 12;

/** One that is under 1% keeps a digit, so that an interval that excludes 0 does not seem to reach it. */
export const formatPercent = (share: number, signDisplay: "never" | "exceptZero" = "never") =>
  new Intl.NumberFormat(undefined, {
    style: "percent",
    signDisplay,
    ...(Math.abs(share) < 0.01 && Math.abs(share) > 1e-6 && { maximumSignificantDigits: 1 }),
  }).format(share);

export function describeLength(seconds: number) {
  if (seconds % HOUR === 0) return pluralize(seconds / HOUR, "hour");
  return seconds % 60 === 0 ? pluralize(seconds / 60, "minute") : pluralize(seconds, "second");
}

function describeRoughly(seconds: number) {
  const days = seconds / DAY;
  if (days > 730) return "years";
  if (days > 90) return `about ${pluralize(Math.round(days / 30), "month")}`;
  if (days > 20) return `about ${pluralize(Math.round(days / 7), "week")}`;
  return days > 2
    ? `about ${pluralize(Math.ceil(days), "day")}`
    : `about ${pluralize(Math.ceil(seconds / HOUR), "hour")}`;
}

/** Says what a test can find. The time that it takes goes with the inverse square of the lift. */
export function describeForecast({ detectable, metric, planned }: TestResult, period: number) {
  if (detectable === null) {
    return `These products had too little ${metric} in the last four weeks to tell what the test could find. Import past orders to see.`;
  }
  const least = `The least lift in ${metric} that it is likely to find is ${formatPercent(detectable)}.`;
  const smaller = ROUND_LIFTS.find((lift) => lift < 0.7 * detectable);
  if (!smaller) return least;
  const seconds = planned * period * (Math.log1p(detectable) / Math.log1p(smaller)) ** 2;
  return `${least} Finding ${formatPercent(smaller)} would take ${describeRoughly(seconds)}.`;
}

const moreOrLess = (lift: number) => `${formatPercent(lift)} ${lift < 0 ? "less" : "more"}`;

/** Says in one sentence what a test found. */
export function describeVerdict({ verdict, metric, lift, low, high, periods }: TestResult) {
  if (periods.length < MIN_PERIODS) {
    return `No verdict: only ${pluralize(periods.length, "period")} counted, and it takes ${MIN_PERIODS}.`;
  }
  if (periods.every(({ total }) => total === 0)) {
    return `No verdict yet: Endcap has no ${metric} for the test's time. Import the orders of that time to get one.`;
  }
  const isBounded = lift !== null && low !== null && high !== null;
  if (verdict === "unclear") {
    return isBounded
      ? `Unclear: the campaign may bring anything from ${moreOrLess(low)} to ${moreOrLess(high)} ${metric}.`
      : `Unclear: there was too little ${metric} to tell.`;
  }
  const word = verdict === "better" ? "Better" : "Worse";
  if (!isBounded) return `${word}: nearly all ${metric} came while the campaign was on.`;
  const [near, far] = (lift < 0 ? [high, low] : [low, high]).map((end) => formatPercent(end));
  return `${word}: the campaign brought about ${moreOrLess(lift)} ${metric}, most likely between ${near} and ${far}.`;
}
