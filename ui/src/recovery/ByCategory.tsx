import { useCategoryLabels } from "../categories/queries";
import { ShowMoreList } from "../kit/states";
import "./recovery.css";

interface Props {
  label: string;
  rows: { category: string; outcome: string }[];
}

/** A preview of what would happen in each category. */
export function ByCategory({ label, rows }: Props) {
  const labelOf = useCategoryLabels();
  if (rows.length === 0) return null;
  return (
    <div className="few by-category" role="group" aria-label={label} tabIndex={0}>
      <ShowMoreList items={rows} size={200}>
        {(shown) => (
          <ul>
            {shown.map(({ category, outcome }) => (
              <li key={category} className="row listed">
                <strong>{labelOf(category)}</strong> <span className="muted">{outcome}</span>
              </li>
            ))}
          </ul>
        )}
      </ShowMoreList>
    </div>
  );
}
