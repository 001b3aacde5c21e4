/**
 * The charts, drawn with SVG and CSS rather than a chart library.
 *
 * `PositionChart` plots a product's position over time for `audit/Timeline`. `BarChart` draws the
 * horizontal bars of the exposure and leaders pages. Neither fetches anything: the caller passes
 * the data in, and `charts.css` styles both.
 */
import { useState, type KeyboardEvent, type PointerEvent } from "react";
import { formatNumber } from "../lib/text";
import { formatExactDateTime, formatShortDate, formatTime } from "../lib/time";
import "./charts.css";

/** A product's positions, which apply from `time` until the next point. */
export interface ChartPoint {
  time: number;
  curated?: number | null;
  served?: number | null;
  cause?: string;
}

const [WIDTH, HEIGHT] = [476, 200];
const [LEFT, RIGHT, TOP, BOTTOM] = [40, WIDTH - 6, 10, HEIGHT - 26];
const TWO_DAYS = 2 * 24 * 3600 * 1000;

interface Props {
  points: ChartPoint[];
  end: number;
  /** A time to draw a line at, and the index of the point in effect then. */
  marked?: { time: number; index: number };
}

/** A step chart with position 1 at the top. The pointer or the arrow keys pick a point. */
export function PositionChart({ points, end, marked }: Props) {
  const [picked, pick] = useState<number>();
  const index = Math.min(picked ?? marked?.index ?? Infinity, points.length - 1);
  const point = points[index]!;

  const start = points[0]!.time;
  const span = Math.max(end, points.at(-1)!.time, start + 1) - start;
  const lowest = points.reduce((max, m) => Math.max(max, m.curated ?? 0, m.served ?? 0), 4);
  const x = (time: number) => LEFT + ((time - start) / span) * (RIGHT - LEFT);
  const y = (position: number) => TOP + ((position - 1) / (lowest - 1)) * (BOTTOM - TOP);
  const thirds = [0, 1 / 3, 2 / 3, 1];

  const line = (order: "curated" | "served") =>
    points
      .map(({ time, [order]: position }, nth) => {
        if (!position) return "";
        const until = points[nth + 1]?.time ?? start + span;
        return `${points[nth - 1]?.[order] ? "L" : "M"}${x(time)} ${y(position)}H${x(until)}`;
      })
      .join("");

  function onPointerMove({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    const across = ((clientX - left) / width) * WIDTH;
    pick(
      Math.max(
        0,
        points.findLastIndex(({ time }) => x(time) <= across),
      ),
    );
  }

  function onKeyDown({ key }: KeyboardEvent) {
    pick(Math.max(0, index + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0)));
  }

  return (
    <figure className="positions">
      <svg
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        role="img"
        aria-label="Position over time. The arrow keys step through its changes."
        tabIndex={0}
        {...{ onPointerMove, onKeyDown }}
        onPointerLeave={() => pick(undefined)}
      >
        {thirds.map((part) => {
          const position = Math.round(1 + part * (lowest - 1));
          const time = start + part * span;
          return (
            <g key={part}>
              <path className="rule" d={`M${LEFT} ${y(position)}H${RIGHT}`} />
              <text x={LEFT - 8} y={y(position) + 4} textAnchor="end">
                {formatNumber(position)}
              </text>
              <text x={x(time)} y={HEIGHT - 4} textAnchor={part === 1 ? "end" : "middle"}>
                {span > TWO_DAYS ? formatShortDate(time) : formatTime(time)}
              </text>
            </g>
          );
        })}
        {marked && (
          <g className="marked">
            <path d={`M${x(marked.time)} ${TOP}V${BOTTOM}`} />
            <text x={x(marked.time)} y={TOP - 4} textAnchor="middle">
              Then
            </text>
          </g>
        )}
        <path className="curated" d={line("curated")} />
        <path className="served" d={line("served")} />
        {point.served && (
          <circle
            cx={x(index === marked?.index ? marked.time : point.time)}
            cy={y(point.served)}
            r={4}
          />
        )}
      </svg>
      <figcaption aria-live="polite">
        <span className="served">Shown at {point.served ? formatNumber(point.served) : "–"}</span>
        <span className="curated">
          Arranged at {point.curated ? formatNumber(point.curated) : "–"}
        </span>
        <small>
          {formatExactDateTime(point.time)}
          {point.cause && ` · ${point.cause}`}
        </small>
      </figcaption>
    </figure>
  );
}
