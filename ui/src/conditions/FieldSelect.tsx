import { SALES, useMetrics } from "../leaders/queries";
import { capitalize } from "../lib/text";
import { InlineSelect } from "./InlineSelect";
import type { Field } from "./condition";
import { CATEGORY } from "./draft";
import { describeDays, labelField, BUILT_IN_FIELDS } from "./fields";
import { useFacets } from "./queries";

const DAYS = [1, 3, 7, 14, 30, 60, 90, 180, 365];
const DEFAULT_DAYS = 30;

/** This prefix keeps a metric's name from colliding with a field's. */
const METRIC = "metric:";

interface Props {
  value: Field;
  /** Whether to offer category membership as a field. */
  hasCategory?: boolean;
  onChange: (field: Field) => void;
}

export function FieldSelect({ value, hasCategory, onChange }: Props) {
  const total = typeof value === "string" ? undefined : value;
  const selectedKey = typeof value === "string" ? value : METRIC + value.metric;
  const days = total?.days ?? DEFAULT_DAYS;
  const keys = new Set([
    ...Object.keys(BUILT_IN_FIELDS),
    ...[SALES, ...(useMetrics().data ?? [])].map((metric) => METRIC + metric),
    ...(hasCategory ? [CATEGORY] : []),
    ...useFacets().map(({ field }) => field),
    selectedKey,
  ]);
  const metricIn = (key: string) => (key.startsWith(METRIC) ? key.slice(METRIC.length) : "");
  const labelOf = (key: string) =>
    key === CATEGORY ? "Category" : capitalize(metricIn(key)) || labelField(key);

  return (
    <>
      <InlineSelect
        label="Field"
        options={[...keys].map((key) => [key, labelOf(key)])}
        value={selectedKey}
        onChange={(key) => onChange(metricIn(key) ? { metric: metricIn(key), days } : key)}
      />
      {total && (
        <InlineSelect
          label="Period"
          options={Object.fromEntries([...DAYS, days].map((n) => [n, describeDays(n)]))}
          value={String(days)}
          onChange={(next) => onChange({ ...total, days: Number(next) })}
        />
      )}
    </>
  );
}
