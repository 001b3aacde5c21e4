import { ChevronLeft, ChevronRight } from "lucide-react";
import { addPeriods, today, type Period } from "../lib/time";
import { IconButton } from "./Button";
import { Segmented } from "./Segmented";

export const PERIODS = { day: "Day", week: "Week", month: "Month" };

interface Props<Choice> {
  period: Choice;
  /** A day in the period; by default, today. */
  date?: string;
  withAllTime?: boolean;
  onChange: (change: { period?: Choice; date?: string }) => void;
}

export function PeriodPicker<Choice extends Period | "all">(props: Props<Choice>) {
  const { period, date = today(), withAllTime, onChange } = props;
  const step = (by: number) => {
    const next = addPeriods(date, by, period as Period);
    onChange({ date: next < today() ? next : undefined });
  };
  return (
    <>
      <Segmented<string>
        label="Period"
        options={withAllTime ? { ...PERIODS, all: "All time" } : PERIODS}
        value={period}
        onChange={(next) => onChange({ period: next as Choice })}
      />
      {period !== "all" && (
        <div className="row period">
          <IconButton icon={ChevronLeft} label={`Previous ${period}`} onClick={() => step(-1)} />
          <input
            type="date"
            aria-label="A day in the period"
            max={today()}
            value={date}
            onChange={({ target }) => target.value && onChange({ date: target.value })}
          />
          <IconButton
            icon={ChevronRight}
            label={`Next ${period}`}
            disabled={date >= today()}
            onClick={() => step(1)}
          />
        </div>
      )}
      <span className="grow" />
    </>
  );
}
