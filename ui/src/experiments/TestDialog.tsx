import { FlaskConical } from "lucide-react";
import { useState } from "react";
import { explain } from "../api/explain";
import type { Plan, QueryOf } from "../api/types";
import { enqueue } from "../api/writes";
import type { PlanDialogProps } from "../campaigns/dialogs";
import { savePlan } from "../campaigns/save";
import { Checkbox, Select } from "../kit/fields";
import { FormDialog } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { useFormEdits } from "../kit/useFormEdits";
import { metricOptions } from "../leaders/labels";
import { SALES, useMetrics } from "../leaders/queries";
import { pluralize } from "../lib/text";
import { formatDateTime } from "../lib/time";
import { describeForecast, describeLength, HOUR } from "./describe";
import { useResult } from "./queries";

const PERIODS = [1, 2, 3, 4, 6, 12, 24].map((hours) => hours * HOUR);
const WEEKS = [1, 2, 3, 4, 6, 8, 12];
const HOUR_MS = 1000 * HOUR;
const REVENUE = "revenue";
const OWN_END = "own";

/** Makes a campaign a test, or an ordinary one again. */
export function TestDialog({ plan, onClose }: PlanDialogProps) {
  const metrics = useMetrics().data ?? [];
  const usual = metrics.includes(SALES) && !metrics.includes(REVENUE) ? SALES : REVENUE;
  const { values, isDirty, text, flag } = useFormEdits({
    isTest: true,
    metric: plan.test?.metric ?? usual,
    period: String(plan.test?.period_seconds ?? 3 * HOUR),
    length: plan.ends_at ? OWN_END : "2",
  });
  const { isTest, metric, length } = values;
  const period_seconds = Number(values.period);
  // The next hour leaves time to publish, so that the last pair of periods still fits.
  const [soon] = useState(() => Math.ceil(Date.now() / HOUR_MS) * HOUR_MS);
  const start = plan.starts_at ? Date.parse(plan.starts_at) : soon;
  const ends_at =
    length === OWN_END && plan.ends_at
      ? plan.ends_at
      : new Date(start + (Number(length) || 2) * 7 * 24 * HOUR_MS).toISOString();

  async function save() {
    const edit = isTest ? { test: { period_seconds, metric }, ends_at } : { test: null };
    const { name } = await enqueue(() => savePlan(plan.id, () => edit));
    announce(`${name} will run as ${isTest ? "a test" : "an ordinary campaign"}`);
  }
  const periods = Object.fromEntries(
    [...PERIODS, period_seconds].map((one) => [one, describeLength(one)]),
  );
  const lengths = {
    ...Object.fromEntries(WEEKS.map((weeks) => [weeks, pluralize(weeks, "week")])),
    ...(plan.ends_at && { [OWN_END]: `Until ${formatDateTime(plan.ends_at)}` }),
  };
  return (
    <FormDialog
      title={`Test “${plan.name}”`}
      action="Save"
      isDirty={isDirty}
      onSubmit={save}
      onClose={onClose}
    >
      <p>
        Endcap shows the campaign in one period of each pair, chosen at random, and compares what
        they sell. No shopper is tracked.
      </p>
      {plan.test && <Checkbox label="Run it as a test" {...flag("isTest")} />}
      {isTest && (
        <>
          <Select label="Lasts" options={lengths} {...text("length", lengths)} />
          <Select
            label="Each period"
            hint="Longer than most shoppers take from looking to buying."
            options={periods}
            {...text("period", periods)}
          />
          <Select
            label="Metric"
            options={metricOptions([...metrics, metric])}
            {...text("metric")}
          />
          <p className="callout" role="status">
            <Forecast plan={plan} query={{ metric, period_seconds, ends_at }} />
          </p>
        </>
      )}
    </FormDialog>
  );
}

/** Shows on a test that has not started. */
export function TestBanner({ plan }: { plan: Plan }) {
  const period_seconds = plan.test?.period_seconds;
  if (!period_seconds) return null;
  return (
    <p className="banner" role="group" aria-label="Test">
      <FlaskConical />
      <span>
        A test, in periods of {describeLength(period_seconds)}.{" "}
        <Forecast plan={plan} query={{ period_seconds }} />
      </span>
    </p>
  );
}

interface ForecastProps {
  plan: Plan;
  query: QueryOf<"/v1/plans/{id}/result"> & { period_seconds: number };
}

function Forecast({ plan, query }: ForecastProps) {
  const { data, error } = useResult(plan, query);
  if (error) return explain(error);
  return data ? describeForecast(data, query.period_seconds) : "Looking at past sales…";
}
