/**
 * Campaigns that run as tests.
 *
 * `TestDialog` makes a campaign one, and says what it could find. `TestReport` shows its progress,
 * and at its end the verdict with a `TestChart`. `describe.ts` has the sentences.
 */
import { useState } from "react";
import { useLocation } from "wouter";
import { api, byId, call } from "../api/client";
import type { Plan } from "../api/types";
import { enqueue } from "../api/writes";
import type { PlanDialogProps } from "../campaigns/dialogs";
import { Button } from "../kit/Button";
import { Select } from "../kit/fields";
import { FormDialog } from "../kit/Form";
import { QueryLoader } from "../kit/states";
import { announce } from "../kit/Toasts";
import { useDialog } from "../kit/useDialog";
import { metricOptions } from "../leaders/labels";
import { useMetrics } from "../leaders/queries";
import { formatNumber, pluralize } from "../lib/text";
import { useSession } from "../session/session";
import { describeVerdict, formatPercent } from "./describe";
import { useResult, type TestResult } from "./queries";
import { TestChart } from "./TestChart";
import "./experiments.css";

const TONES = { better: "accent", worse: "danger", unclear: "", running: "" };

export function TestReport({ plan }: { plan: Plan }) {
  const [metric, setMetric] = useState<string>();
  return (
    <section className="panel test-report" aria-label="Test">
      <QueryLoader query={useResult(plan, { metric })}>
        {(result) => (
          <>
            {result.verdict === "running" ? (
              <Progress {...{ plan, result }} />
            ) : (
              <Verdict {...{ plan, result }} onMetric={setMetric} />
            )}
            {result.left_out > 0 && (
              <small>
                {pluralize(result.left_out, "period")} left out, as shoppers did not really have the
                order in one of a pair: Endcap was not running, or the shop did not take it.
              </small>
            )}
          </>
        )}
      </QueryLoader>
    </section>
  );
}

function Progress({ plan, result }: { plan: Plan; result: TestResult }) {
  const { periods, left_out, planned, detectable, metric } = result;
  const passed = periods.length + left_out;
  return (
    <>
      <h2>
        Testing: {formatNumber(passed)} of {pluralize(planned, "period")}
      </h2>
      <progress aria-label="Periods that have passed" max={planned} value={passed} />
      <p>
        The campaign is {plan.change ? "on" : "off"} for now. The verdict comes at the end, since
        looking sooner would mislead.
        {detectable !== null &&
          ` It is likely to find a lift in ${metric} of ${formatPercent(detectable)} or more.`}
      </p>
    </>
  );
}

interface VerdictProps {
  plan: Plan;
  result: TestResult;
  onMetric: (metric: string) => void;
}

function Verdict({ plan, result, onMetric }: VerdictProps) {
  const { canEdit } = useSession();
  const [dialog, open] = useDialog();
  const metrics = useMetrics().data ?? [];
  const own = plan.test?.metric ?? result.metric;
  return (
    <>
      <div className="row verdict">
        <h2 className={`grow callout ${TONES[result.verdict ?? "unclear"]}`}>
          {describeVerdict(result)}
        </h2>
        {canEdit && (
          <Button
            tone={result.verdict === "better" ? "primary" : undefined}
            onClick={() => open((close) => <KeepDialog plan={plan} onClose={close} />)}
          >
            Keep it
          </Button>
        )}
      </div>
      <TestChart result={result} />
      <Select
        label="Metric"
        hint={
          result.metric !== own &&
          `The test was set up for ${own}. The more metrics you try, the likelier one looks good by chance.`
        }
        options={metricOptions([own, ...metrics])}
        value={result.metric}
        onChange={({ target }) => onMetric(target.value)}
      />
      {dialog}
    </>
  );
}

/** The test stays as it is, with its result. What it tried becomes a campaign with no end. */
function KeepDialog({ plan: { name, categories, ops, recipe }, onClose }: PlanDialogProps) {
  const [, navigate] = useLocation();
  async function keep() {
    const body = { name: `${[...name].slice(0, 190).join("")}, kept`, categories, ops, recipe };
    const { id } = await call(api.POST("/v1/plans", { body }));
    try {
      await call(api.POST("/v1/plans/{id}/publish", byId(id)));
    } catch (error) {
      await call(api.DELETE("/v1/plans/{id}", byId(id))).catch(() => undefined);
      throw error;
    }
    announce(`Published ${body.name}`);
    navigate(`/campaigns/${id}`);
  }
  return (
    <FormDialog
      title={`Keep ${name}?`}
      action="Publish"
      onSubmit={() => enqueue(keep)}
      onClose={onClose}
    >
      <p>
        Its {recipe && "recipe and its "}steps become a new campaign with no end, which shoppers see
        from now on. The test and its result stay.
      </p>
    </FormDialog>
  );
}
