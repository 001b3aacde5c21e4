import { ChevronLeft, ChevronRight } from "lucide-react";
import { addPeriods, today, type Period } from "../lib/time";
import { IconButton } from "./Button";
import { DateInput, type Options } from "./fields";
import { Segmented } from "./Segmented";

export const PERIODS = { day: "Day", week: "Week", month: "Month" };

/** Rankings also offer rolling windows and all time. */
export const SPANS = { ...PERIODS, "7d": "7 days", "30d": "30 days", all: "All time" };

export type Span = keyof typeof SPANS;

export const daysIn = (span: Span) => parseInt(span) || undefined;

interface Props<Value extends Span> {
  period: Value;
  /** A day in the period; by default, today. */
  date?: string;
  options?: Options<Value>;
  onChange: (change: { period?: Value; date?: string }) => void;
}

export function PeriodPicker<Value extends Span>(props: Props<Value>) {
  const { period, date = today(), options = PERIODS, onChange } = props;
  const step = (by: number) => {
    const days = daysIn(period);
    const next = days ? addPeriods(date, by * days, "day") : addPeriods(date, by, period as Period);
    onChange({ date: next < today() ? next : undefined });
  };
  return (
    <>
      <Segmented<string>
        label="Period"
        options={options}
        value={period}
        onChange={(next) => onChange({ period: next as Value })}
      />
      {period !== "all" && (
        <div className="row" data-repeats>
          <IconButton
            icon={ChevronLeft}
            label={`Previous ${SPANS[period].toLowerCase()}`}
            onClick={() => step(-1)}
          />
          <DateInput
            label="A day in the period"
            isLabelHidden
            required
            max={today()}
            value={date}
            onChange={({ target }) => onChange({ date: target.value })}
          />
          <IconButton
            icon={ChevronRight}
            label={`Next ${SPANS[period].toLowerCase()}`}
            disabled={date >= today()}
            onClick={() => step(1)}
          />
        </div>
      )}
      <span className="grow" />
    </>
  );
}
