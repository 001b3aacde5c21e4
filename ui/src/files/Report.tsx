import type { ReactNode } from "react";
import type { Schemas } from "../api/types";
import { count, formatNumber } from "../lib/text";

export type ImportReport = Schemas["ImportReport"];

export const changesAnything = ({ added, updated, categories }: ImportReport) =>
  added.count + updated.count + categories.count > 0;

const show = (value: unknown) =>
  typeof value === "string" ? value : value === null ? "none" : JSON.stringify(value);

export function Report({ report }: { report: ImportReport }) {
  const { added, updated, placed, moved, categories, unchanged, left_out, file } = report;
  const nameOf = (id: string) => categories.items.find((one) => one.id === id)?.name ?? id;
  const figures = {
    "New products": added.count,
    Updated: updated.count,
    Placed: placed.count,
    Moved: moved.count,
    Unchanged: unchanged,
  };

  return (
    <>
      <dl className="figures">
        {Object.entries(figures).map(([label, figure]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{formatNumber(figure)}</dd>
          </div>
        ))}
      </dl>
      {!changesAnything(report) && <p className="callout">This file changes nothing.</p>}
      {left_out > 0 && (
        <p className="callout amber">
          {count(left_out, "product")} will stay out of a category, having been removed from it.
        </p>
      )}
      {file.notes.length > 0 && <p className="callout amber">{file.notes.join("\n")}</p>}
      <Sample title="Categories" of={categories}>
        {(one) => `${one.new ? "new, " : ""}${one.placed} placed, ${one.moved} moved`}
      </Sample>
      <Sample title="Moved" of={moved}>
        {({ category, from, to }) => `from ${from} to ${to} in ${nameOf(category)}`}
      </Sample>
      <Sample title="Updated" of={updated}>
        {({ fields }) =>
          fields.map(({ field, from, to }) => `${field}: ${show(from)} → ${show(to)}`).join("; ")
        }
      </Sample>
      <Sample title="New products" of={added}>
        {({ id }) => id}
      </Sample>
      <Sample title="Placed" of={placed}>
        {({ category, to }) => `at ${to} in ${nameOf(category)}`}
      </Sample>
    </>
  );
}

interface SampleProps<T> {
  title: string;
  of: { count: number; items: T[] };
  children: (item: T) => ReactNode;
}

function Sample<T extends { name: string }>({ title, of, children }: SampleProps<T>) {
  if (of.count === 0) return null;
  return (
    <details className="sample" open={of.count <= 20}>
      <summary>
        {title} <small>{formatNumber(of.count)}</small>
      </summary>
      <ul>
        {of.items.map((item, nth) => (
          <li key={nth}>
            <span>{item.name}</span>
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
