import { ChevronLeft, ChevronRight } from "lucide-react";
import { Link } from "wouter";
import type { Plan } from "../api/types";
import { Button, IconButton } from "../kit/Button";
import { Segmented } from "../kit/Segmented";
import { useQueryParams } from "../lib/url";
import { validateDate, oneOf } from "../lib/validators";
import { addPeriods, formatDateRange, formatShortDate, fromInput, today } from "../lib/time";
import { describeSchedule, isRunning, STATUSES } from "./status";

const SPANS = { "7": "Week", "28": "4 weeks", "91": "Quarter" };
const DAYS_PER_TICK = { "7": 1, "28": 7, "91": 13 };

const startOf = (date: string) => Date.parse(fromInput(date)!);

/** When each campaign runs, side by side. */
export function Calendar({ plans, now }: { plans: Plan[]; now: number }) {
  const [params, setParams] = useQueryParams<{ days: keyof typeof SPANS; from: string }>({
    days: oneOf(SPANS),
    from: validateDate,
  });
  const { days = "28", from = addPeriods(today(), -Math.round(Number(days) / 7), "day") } = params;
  const day = (nth: number) => addPeriods(from, nth, "day");
  const [first, last] = [startOf(from), startOf(day(+days))];
  const percentAt = (time: number) =>
    100 * Math.min(Math.max((time - first) / (last - first), 0), 1);
  const ticks = Array.from({ length: +days / DAYS_PER_TICK[days] }, (_, nth) =>
    startOf(day(nth * DAYS_PER_TICK[days])),
  );

  const intervals = plans
    .filter(({ status, starts_at }) => starts_at && status !== "draft" && status !== "submitted")
    .map((plan) => {
      const start = Date.parse(plan.starts_at!);
      // Without an end it runs on, unless it never started.
      const openEnd = isRunning(plan) || plan.status === "scheduled" ? Infinity : start;
      return { plan, start, end: plan.ends_at ? Date.parse(plan.ends_at) : openEnd };
    })
    .sort((a, b) => a.start - b.start);
  const shown = intervals.filter(({ start, end }) => start < last && end >= first);

  return (
    <section className="panel calendar" aria-label="Timeline">
      <div className="row">
        <h2 className="grow">{formatDateRange(from, day(+days - 1))}</h2>
        <span className="row" data-repeats>
          <IconButton
            icon={ChevronLeft}
            label="Earlier"
            onClick={() => setParams({ from: day(-Number(days)) })}
          />
          <Button
            tone="quiet"
            disabled={!params.from}
            onClick={() => setParams({ from: undefined })}
          >
            Today
          </Button>
          <IconButton
            icon={ChevronRight}
            label="Later"
            onClick={() => setParams({ from: day(+days) })}
          />
        </span>
        <Segmented
          label="Span"
          options={SPANS}
          value={days}
          onChange={(next) => setParams({ days: next })}
        />
      </div>
      <div className="intervals">
        <div className="axis" aria-hidden>
          {ticks.map((time) => (
            <small key={time} style={{ left: `${percentAt(time)}%` }}>
              {formatShortDate(time)}
            </small>
          ))}
          {now >= first && now < last && <i style={{ left: `${percentAt(now)}%` }} />}
        </div>
        <ol>
          {shown.map(({ plan, start, end }) => {
            const [status, tone] = STATUSES[plan.status];
            const summary = `${status}, ${describeSchedule(plan)}`;
            return (
              <li key={plan.id}>
                <Link href={`/campaigns/${plan.id}`} title={summary}>
                  <span className="clip">{plan.name}</span>
                  <span className="visually-hidden">{summary}</span>
                  <span className="track">
                    <b
                      className={tone}
                      style={{
                        left: `${percentAt(start)}%`,
                        width: `${percentAt(end) - percentAt(start)}%`,
                      }}
                    />
                  </span>
                </Link>
              </li>
            );
          })}
        </ol>
        {shown.length === 0 && <p className="muted">No campaign runs in these days.</p>}
      </div>
    </section>
  );
}
