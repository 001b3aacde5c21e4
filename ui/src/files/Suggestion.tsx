import { Button } from "../kit/Button";
import { FIELDS } from "./ColumnMapping";
import type { FileSource, ImportOptions } from "./upload";

type Suggested = FileSource["suggested"];

/** Adds the suggested options to those that the person has chosen. */
export function withSuggested(options: ImportOptions, suggested: Suggested): ImportOptions {
  const { variants, category_separator } = suggested;
  return {
    ...(variants && { variants }),
    ...(category_separator && { category_separator }),
    ...options,
    columns: { ...columnsOf(suggested), ...options.columns },
  };
}

function columnsOf({ column }: Suggested) {
  const columns: Record<string, string[]> = {};
  for (const text of column) {
    const at = text.indexOf("=");
    (columns[text.slice(0, at)] ??= []).push(text.slice(at + 1));
  }
  return columns;
}

export function Suggestion({ of, onAccept }: { of: Suggested; onAccept: () => void }) {
  return (
    <section className="suggestion">
      <h3>Is this right?</h3>
      <ul>
        {Object.entries(columnsOf(of)).map(([field, headers]) => (
          <li key={field}>
            <span className="muted">{FIELDS[field]}</span> {headers.join(", ")}
          </li>
        ))}
      </ul>
      {of.variants && <p>Rows with the same SKU are variants of one product.</p>}
      {of.category_separator && (
        <p>A cell lists categories with “{of.category_separator}” between them.</p>
      )}
      <div className="row">
        <Button tone="primary" onClick={onAccept}>
          Use these columns
        </Button>
        <span className="muted">Or correct them under Columns.</span>
      </div>
    </section>
  );
}
