import { Link } from "wouter";
import type { Schemas } from "../api/types";
import { Table } from "../kit/Table";
import { actorLabel } from "../lib/actors";
import { buildUrl, categoryPath } from "../lib/url";
import { pluralize, formatNumber } from "../lib/text";
import { formatExactDuration, formatExactDateTime } from "../lib/time";
import "./placements.css";

type Placement = Schemas["Placement"];

const DURATION_LABELS = {
  booked_seconds: "Booked",
  delivered_seconds: "Delivered",
  sold_out_seconds: "Sold out",
  other_seconds: "Not in place",
};
const FIELDS = Object.keys(DURATION_LABELS) as (keyof typeof DURATION_LABELS)[];

/** Rounded down, so that only a whole delivery reads as 100%. */
const formatPercent = (part: number, whole: number) =>
  `${formatNumber(Math.floor((part / whole) * 1000 + 1e-9) / 10)}%`;

/** A pin that was booked with no end has none to fall short of. */
const isEndedEarly = ({ ended_by, until }: Placement) => Boolean(ended_by && until);

/** A pin has an item for each brand that its product had meanwhile. */
const countPins = (items: Placement[]) =>
  new Set(items.map(({ category, position, pinned_at }) => `${pinned_at} ${position} ${category}`))
    .size;

export function Totals({ items }: { items: Placement[] }) {
  const sum = (field: keyof typeof DURATION_LABELS) =>
    items.reduce((sum, item) => sum + item[field], 0);
  const endedEarly = countPins(items.filter(isEndedEarly));
  const pins = pluralize(countPins(items), "pin");
  return (
    <dl className="totals">
      {FIELDS.map((field) => (
        <div key={field}>
          <dt>{DURATION_LABELS[field]}</dt>
          <dd>{formatExactDuration(sum(field))}</dd>
          <dd className="muted">
            {field === "booked_seconds"
              ? pins + (endedEarly > 0 ? `, ${formatNumber(endedEarly)} ended early` : "")
              : formatPercent(sum(field), sum("booked_seconds"))}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function PlacementTable({ items }: { items: Placement[] }) {
  const times = Object.values(DURATION_LABELS).map((heading) => `#${heading}`);
  return (
    <Table label="Placements" columns={["Product", "Category", "Period", ...times]}>
      {items.map((item) => (
        <tr key={`${item.from} ${item.position} ${item.category}`} className="placement">
          <td>
            <div>
              <strong>{item.product_name}</strong>
              <small>{[item.brand, item.product].filter(Boolean).join(" · ")}</small>
            </div>
          </td>
          <td>
            <div>
              <Link href={buildUrl(categoryPath(item.category), { at: item.from })}>
                {item.category_name}
              </Link>
              <small>Position {formatNumber(item.position)}</small>
            </div>
          </td>
          <td>
            <div>
              {formatExactDateTime(item.from)}
              <small>{item.running ? "Still running" : `to ${formatExactDateTime(item.to)}`}</small>
              {item.until && <small>Booked until {formatExactDateTime(item.until)}</small>}
              {item.ended_by && (
                <small className={isEndedEarly(item) ? "ended-early" : undefined}>
                  Ended {isEndedEarly(item) && "early "}by {actorLabel(item.ended_by)}
                </small>
              )}
            </div>
          </td>
          {FIELDS.map((field) => (
            <td key={field} className="number">
              {item[field] > 0 ? formatExactDuration(item[field]) : "–"}
            </td>
          ))}
        </tr>
      ))}
    </Table>
  );
}
