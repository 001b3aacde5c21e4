import "./charts.css";

export interface Bar {
  label: string;
  value: number;
  /** The formatted value. */
  text: string;
  /** An earlier value to compare with. */
  before?: number;
}

export function BarChart({ title, note, bars }: { title: string; note?: string; bars: Bar[] }) {
  const longest = Math.max(...bars.flatMap(({ value, before = 0 }) => [value, before]));
  const share = (value: number) => `${longest > 0 ? (100 * Math.max(0, value)) / longest : 0}%`;
  return (
    <section className="panel" aria-label={title}>
      <div className="row">
        <h2 className="grow">{title}</h2>
        {note && <small className="bar-legend">{note}</small>}
      </div>
      <ol className="bars">
        {bars.map(({ label, value, text, before }, nth) => (
          <li key={nth}>
            <span className="clip" title={label}>
              {label}
            </span>
            <span className="bar">
              <i style={{ width: share(value) }} />
              {before !== undefined && <b style={{ left: share(before) }} />}
            </span>
            <span className="number">{text}</span>
          </li>
        ))}
      </ol>
    </section>
  );
}
