import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  label: string;
  /** A `#` prefix marks a numeric column, and a `_` prefix hides the heading visually. */
  columns: string[];
  /** Makes each heading a button. */
  sorting?: { column: number; isDescending: boolean; onSort: (column: number) => void };
  children: ReactNode;
}

export function Table({ label, columns, sorting, children }: Props) {
  // On a phone the rows are stacked, and each cell takes its heading from one of these.
  const headings = columns.map((column, nth): [string, string] => [
    `--heading-${nth + 1}`,
    column.startsWith("_") ? "none" : JSON.stringify(column.replace(/^#/, "")),
  ]);
  return (
    <table aria-label={label} style={Object.fromEntries(headings)}>
      <thead>
        <tr>
          {columns.map((column, nth) => {
            const text = column.replace(/^[#_]/, "");
            const [order, Arrow] = sorting?.isDescending
              ? (["descending", ArrowDown] as const)
              : (["ascending", ArrowUp] as const);
            const isSorted = sorting?.column === nth;
            return (
              <th
                key={column}
                className={column.startsWith("#") ? "number" : undefined}
                aria-sort={isSorted ? order : undefined}
              >
                {sorting ? (
                  <button type="button" onClick={() => sorting.onSort(nth)}>
                    {text}
                    {isSorted && <Arrow />}
                  </button>
                ) : (
                  <span className={column.startsWith("_") ? "visually-hidden" : undefined}>
                    {text}
                  </span>
                )}
              </th>
            );
          })}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}
