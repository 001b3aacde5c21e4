import { ChevronLeft, ChevronRight } from "lucide-react";
import { Link } from "wouter";
import type { Plan } from "../api/types";
import { Button, IconButton } from "../kit/Button";
import { Segmented } from "../kit/Segmented";
import { useQueryParams } from "../lib/url";
import { validateDate, oneOf } from "../lib/validators";
import { addPeriods, formatDateRange, formatShortDate, fromInput, today } from "../lib/time";
import { describeSchedule, STATUSES } from "./status";

const SPANS = { "7": "Week", "28": "4 weeks", "91": "Quarter" };
/** The days between two marks on the axis. */
const MARKED = { "7": 1, "28": 7, "91": 13 };

const startOf = (date: string) => Date.parse(fromInput(date)!);

/** When each campaign runs, side by side. */
export function Calendar({ plans, now }: { plans: Plan[]; now: number }) {
  const [choices, choose] = useQueryParams<{ days: keyof typeof SPANS; from: string }>({
    days: oneOf(SPANS),
    from: validateDate,
  });
  const { days = "28", from = addPeriods(today(), -Math.round(Number(days) / 7), "day") } = choices;
  const day = (nth: number) => addPeriods(from, nth, "day");
  const [first, last] = [startOf(from), startOf(day(+days))];
  const share = (time: number) => 100 * Math.min(Math.max((time - first) / (last - first), 0), 1);
  const marks = Array.from({ length: +days / MARKED[days] }, (_, nth) =>
    startOf(day(nth * MARKED[days])),
  );

  const spells = plans
    .filter(({ status, starts_at }) => starts_at && status !== "draft")
    .map((plan) => {
      const start = Date.parse(plan.starts_at!);
      // One without an end is done once it has applied.
      return { plan, start, end: plan.ends_at ? Date.parse(plan.ends_at) : start };
    })
    .sort((a, b) => a.start - b.start);
  const shown = spells.filter(({ start, end }) => start < last && end >= first);

  return (
    <section className="panel calendar" aria-label="Timeline">
      <div className="row">
        <h2 className="grow">{formatDateRange(from, day(+days - 1))}</h2>
        <span className="row">
          <IconButton
            icon={ChevronLeft}
            label="Earlier"
            onClick={() => choose({ from: day(-Number(days)) })}
          />
          <Button tone="quiet" disabled={!choices.from} onClick={() => choose({ from: undefined })}>
            Today
          </Button>
          <IconButton
            icon={ChevronRight}
            label="Later"
            onClick={() => choose({ from: day(+days) })}
          />
        </span>
        <Segmented
          label="Span"
          options={SPANS}
          value={days}
          onChange={(next) => choose({ days: next })}
        />
      </div>
      <div className="spells">
        <div className="axis" aria-hidden>
          {marks.map((time) => (
            <small key={time} style={{ left: `${share(time)}%` }}>
              {formatShortDate(time)}
            </small>
          ))}
          {now >= first && now < last && <i style={{ left: `${share(now)}%` }} />}
        </div>
        <ol>
          {shown.map(({ plan, start, end }) => {
            const [status, tone] = STATUSES[plan.status];
            const told = `${status}, ${describeSchedule(plan)}`;
            return (
              <li key={plan.id}>
                <Link href={`/campaigns/${plan.id}`} title={told}>
                  <span className="clip">{plan.name}</span>
                  <span className="unseen">{told}</span>
                  <span className="track">
                    <b
                      className={tone}
                      style={{ left: `${share(start)}%`, width: `${share(end) - share(start)}%` }}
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
