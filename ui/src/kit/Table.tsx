import type { ReactNode } from "react";

interface Props {
  label: string;
  /** A heading that starts with `#` is over numbers; one that starts with `_` is not shown. */
  columns: string[];
  children: ReactNode;
}

export function Table({ label, columns, children }: Props) {
  // On a phone the rows are stacked, and each cell takes its heading from one of these.
  const headings = columns.map((column, nth): [string, string] => [
    `--heading-${nth + 1}`,
    column.startsWith("_") ? "none" : JSON.stringify(column.replace(/^#/, "")),
  ]);
  return (
    <table aria-label={label} style={Object.fromEntries(headings)}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column} className={column.startsWith("#") ? "number" : undefined}>
              <span className={column.startsWith("_") ? "unseen" : undefined}>
                {column.replace(/^[#_]/, "")}
              </span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}
