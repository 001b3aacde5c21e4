import { CircleCheck } from "lucide-react";
import { Link } from "wouter";
import type { Schemas } from "../api/types";
import { Button } from "../kit/Button";
import { Empty } from "../kit/states";
import { formatNumber, pluralize } from "../lib/text";
import { formatDate } from "../lib/time";
import { Figures } from "./Report";
import type { FileSource } from "./upload";

type Sales = Schemas["SalesReport"];

const describeDays = (first: string, last: string) =>
  first === last ? `on ${first}` : `from ${first} to ${last}`;

const describeAdded = ({ units, revenue, from, to }: Sales) =>
  `${formatNumber(units)} to sales and ${formatNumber(revenue)} to revenue, ${describeDays(formatDate(from), formatDate(to))}`;

/** What a file of orders would add. */
export function SalesReport({ sales, file }: { sales: Sales; file: FileSource }) {
  const { counted, duplicates, cancelled, unknown, unknown_items: items } = sales;
  const figures = {
    "Lines to count": counted,
    "Counted before": duplicates,
    "Cancelled or refunded": cancelled,
    "Not found": unknown,
  };
  const more = unknown - items.reduce((sum, { lines }) => sum + lines, 0);
  return (
    <>
      <Figures figures={figures} />
      <p className="callout">
        {counted > 0
          ? `This adds ${describeAdded(sales)}. It changes no product, and cannot be undone.`
          : "This file adds no sales."}{" "}
        Customers' details are neither read nor kept.
      </p>
      {file.plain_notes.length > 0 && (
        <p className="callout amber">{file.plain_notes.join("\n")}</p>
      )}
      {unknown > 0 && (
        <details className="sample" open={items.length <= 20}>
          <summary>
            Left out, as no product or several have this SKU or name{" "}
            <small>{formatNumber(unknown)}</small>
          </summary>
          <ul>
            {items.map(({ sku, name, lines, line }) => (
              <li key={line}>
                <span>{[name, sku].filter(Boolean).join(", ")}</span>
                <span className="muted">
                  {lines > 1 && `${pluralize(lines, "line")}, from `}line {line}
                </span>
              </li>
            ))}
            {more > 0 && <li className="muted">and {pluralize(more, "more line")}</li>}
          </ul>
        </details>
      )}
    </>
  );
}

export function SalesResult({ sales, onLeave }: { sales: Sales; onLeave: () => void }) {
  const actions = (
    <div className="row">
      <Button onClick={onLeave}>Import another</Button>
      <Link className="button primary" href="/leaders?period=all">
        Open Leaders
      </Link>
    </div>
  );
  return (
    <div role="alert">
      <Empty icon={CircleCheck} title="Sales counted" action={actions}>
        {pluralize(sales.counted, "line")} added {describeAdded(sales)}.
      </Empty>
    </div>
  );
}
