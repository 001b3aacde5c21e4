import type { ReactNode } from "react";

interface Props {
  label: string;
  /** A heading that starts with `#` is over numbers; one that starts with `_` is not shown. */
  columns: string[];
  children: ReactNode;
}

export function Table({ label, columns, children }: Props) {
  return (
    <table aria-label={label}>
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
