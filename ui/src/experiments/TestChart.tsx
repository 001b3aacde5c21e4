import { capitalize, formatNumber } from "../lib/text";
import { formatDateTime } from "../lib/time";
import { formatPercent } from "./describe";
import type { TestResult } from "./queries";

/** Each period's total as a bar, and the lift within its interval. */
export function TestChart({ result }: { result: TestResult }) {
  const { periods, metric, lift, low, high } = result;
  const tallest = periods.reduce((most, { total }) => Math.max(most, total), 0);
  if (tallest === 0) return null;
  const sum = (on: boolean) =>
    formatNumber(periods.reduce((sum, period) => sum + (period.on === on ? period.total : 0), 0));
  return (
    <>
      {lift !== null && low !== null && high !== null && <Interval {...{ lift, low, high }} />}
      <figure className="test-periods">
        <svg
          role="img"
          aria-label={`${capitalize(metric)} in each period`}
          viewBox={`0 0 ${1.25 * periods.length - 0.5} 1`}
          preserveAspectRatio="none"
        >
          {periods.map(({ from, on, total }, nth) => {
            const height = Math.max(total, 0) / tallest;
            return (
              <rect
                key={from}
                className={on ? "on" : "off"}
                x={nth + Math.floor(nth / 2) / 2}
                y={1 - height}
                width={0.92}
                height={height}
              >
                <title>{`${formatDateTime(from)}, ${on ? "on" : "off"}: ${formatNumber(total)}`}</title>
              </rect>
            );
          })}
        </svg>
        <div className="row">
          <small className="grow">{formatDateTime(periods[0]!.from)}</small>
          <small>{formatDateTime(periods.at(-1)!.to)}</small>
        </div>
        <figcaption>
          <span className="on">Campaign on: {sum(true)}</span>
          <span className="off">Off: {sum(false)}</span>
          <small>
            These sums depend on which order happened to get the busy hours. The lift allows for
            that, and lets no one pair decide.
          </small>
        </figcaption>
      </figure>
    </>
  );
}

function Interval({ lift, low, high }: Record<"lift" | "low" | "high", number>) {
  const [least, most] = [Math.min(low, 0), Math.max(high, 0)];
  const at = (value: number) => `${10 + (80 * (value - least)) / (most - least || 1)}%`;
  const [lowText, liftText, highText] = [low, lift, high].map((it) =>
    formatPercent(it, "exceptZero"),
  );
  return (
    <svg
      className="test-interval"
      role="img"
      aria-label={`A lift of ${liftText}, with a 95% interval from ${lowText} to ${highText}`}
    >
      <line className="zero" x1={at(0)} x2={at(0)} y1={20} y2={50} />
      <text x={at(0)} y={64} textAnchor="middle">
        No difference
      </text>
      <line className="range" x1={at(low)} x2={at(high)} y1={34} y2={34} />
      <circle cx={at(lift)} cy={34} r={7} />
      <text className="lift" x={at(lift)} y={16} textAnchor="middle">
        {liftText}
      </text>
      <text x={at(low)} dx={-8} y={38} textAnchor="end">
        {lowText}
      </text>
      <text x={at(high)} dx={8} y={38}>
        {highText}
      </text>
    </svg>
  );
}
