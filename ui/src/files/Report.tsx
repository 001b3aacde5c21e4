import type { ReactNode } from "react";
import type { Schemas } from "../api/types";
import { pluralize, formatNumber } from "../lib/text";
import { useDescribeChanges } from "../products/changes";
import { Price } from "../products/Price";
import { ProductBadges } from "../shelf/ProductBadges";

export type ImportReport = Schemas["ImportReport"];

export const changesAnything = (report: ImportReport) =>
  report.added.count + report.updated.count + report.categories.count > 0 ||
  Boolean(report.sales?.counted) ||
  (report.complete && report.absent.count > 0);

export function Figures({ figures }: { figures: Record<string, number> }) {
  return (
    <dl className="figures">
      {Object.entries(figures).map(([label, figure]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{formatNumber(figure)}</dd>
        </div>
      ))}
    </dl>
  );
}

export function ReportSummary({ report }: { report: ImportReport }) {
  const { added, updated, placed, moved, unchanged, left_out, absent, file } = report;
  const figures = {
    "New products": added.count,
    Updated: updated.count,
    Placed: placed.count,
    Moved: moved.count,
    Unchanged: unchanged,
    "Not in the file": absent.count,
  };
  const notes = file.plain_notes;

  return (
    <>
      <Figures figures={figures} />
      {!changesAnything(report) && <p className="callout">This file changes nothing.</p>}
      {left_out > 0 && (
        <p className="callout amber">
          {pluralize(left_out, "product")} will stay out of a category, having been removed from it.
        </p>
      )}
      {notes.length > 0 && <p className="callout amber">{notes.join("\n")}</p>}
    </>
  );
}

export function ReportDetails({ report, inMarket }: { report: ImportReport; inMarket: boolean }) {
  const describeChanges = useDescribeChanges();
  const { added, updated, placed, moved, categories, complete, absent, outdated, unknown } = report;
  return (
    <>
      <Sample
        title={`Left out, as they are not in the catalog${inMarket ? "" : " and have no name"}`}
        of={unknown}
      >
        {({ line }) => `line ${line}`}
      </Sample>
      {complete && (
        <>
          <Sample title="To be unpublished" of={absent}>
            {({ id }) => id}
          </Sample>
          <Sample title="To leave a category" of={outdated}>
            {({ category_name }) => category_name}
          </Sample>
        </>
      )}
      <Sample title="Categories" of={categories}>
        {describeCategory}
      </Sample>
      <Sample title="Moved" of={moved}>
        {({ category_name, from, to }) =>
          `${from === to ? `past others, and stays at ${to},` : `from ${from} to ${to}`} in ${category_name}`
        }
      </Sample>
      <Sample title="Updated" of={updated}>
        {({ fields }) => describeChanges(fields)}
      </Sample>
      <Sample title="New products" of={added}>
        {(product) => (
          <span className="sample-product">
            <ProductBadges item={product} />
            <span>{product.id}</span>
            <span>
              <Price product={product} />
            </span>
          </span>
        )}
      </Sample>
      <Sample title="Placed" of={placed}>
        {({ category_name, to }) => `at ${to} in ${category_name}`}
      </Sample>
      {!complete && (
        <>
          <Sample title="Not in the file, and left as they are" of={absent} collapsed>
            {({ id }) => id}
          </Sample>
          <Sample title="In a category that the file no longer gives" of={outdated} collapsed>
            {({ category_name }) => category_name}
          </Sample>
        </>
      )}
    </>
  );
}

function describeCategory(one: ImportReport["categories"]["items"][number]) {
  const counts = (["placed", "moved", "removed"] as const)
    .filter((what) => one[what])
    .map((what) => `${formatNumber(one[what])} ${what}`);
  return [...(one.new ? ["new"] : []), ...counts].join(", ");
}

interface SampleProps<T> {
  title: string;
  of: { count: number; items: T[] };
  collapsed?: boolean;
  children: (item: T) => ReactNode;
}

function Sample<T extends { name?: string; id?: string }>(props: SampleProps<T>) {
  const { title, of, collapsed, children } = props;
  if (of.count === 0) return null;
  return (
    <details className="sample" open={!collapsed && of.count <= 20}>
      <summary>
        {title} <small>{formatNumber(of.count)}</small>
      </summary>
      <ul>
        {of.items.map((item, nth) => (
          <li key={nth}>
            <span>{item.name ?? item.id}</span>
            <span className="muted">{children(item)}</span>
          </li>
        ))}
        {of.count > of.items.length && (
          <li className="muted">and {formatNumber(of.count - of.items.length)} more</li>
        )}
      </ul>
    </details>
  );
}
