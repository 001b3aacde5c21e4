import { CalendarClock, FlaskConical, LayoutGrid, Send, Trash2, TriangleAlert } from "lucide-react";

import { explainFailure } from "../api/explain";
import type { Plan } from "../api/types";
import { EditsButton } from "../audit/EditsButton";
import { CategoryLink } from "../categories/CategoryLink";
import { TestBanner, TestDialog } from "../experiments/TestDialog";
import { TestReport } from "../experiments/TestReport";
import { Button, IconButton } from "../kit/Button";
import { Menu } from "../kit/Menu";
import { Content, Page } from "../kit/Page";
import { QueryLoader } from "../kit/states";
import { RankedBy } from "../recipes/RecipeLink";
import { useSession } from "../session/session";
import { ApproveDialog, Authorship, RejectDialog, SubmitDialog, WithdrawDialog } from "./approval";
import {
  CategoriesDialog,
  DeleteCampaignDialog,
  EndDialog,
  PublishDialog,
  ScheduleDialog,
  StepsDialog,
  usePlanDialog,
} from "./dialogs";
import { Draft } from "./Draft";
import { usePlan } from "./queries";
import { RecipeDialog } from "./RecipeDialog";
import { Skipped } from "./Skipped";
import {
  describeSchedule,
  hasStarted,
  isOwn,
  isRunning,
  CampaignScope,
  StatusBadge,
  useMayChange,
} from "./status";
import { Steps } from "./Steps";

export function CampaignPage({ id }: { id: string }) {
  return <QueryLoader query={usePlan(id)}>{(plan) => <Campaign plan={plan} />}</QueryLoader>;
}

function Campaign({ plan }: { plan: Plan }) {
  const { id: user, canEdit } = useSession();
  const mayChange = useMayChange(plan);
  const [dialog, openDialog] = usePlanDialog(plan);
  const isWriter = plan.writers.includes(user);
  const mayPublish = canEdit && !plan.needs_approval;
  const maySend = plan.status === "draft";
  const send = { label: "Send for approval", icon: Send, run: openDialog(SubmitDialog) };
  const more = [
    { label: "Categories…", icon: LayoutGrid, run: openDialog(CategoriesDialog) },
    { label: "Test…", icon: FlaskConical, run: openDialog(TestDialog) },
    ...(maySend && mayPublish ? [send] : []),
  ];

  const actions = mayChange && (
    <div className="row campaign-actions">
      {(canEdit || isWriter) && (
        <IconButton
          icon={Trash2}
          label="Delete the campaign"
          onClick={openDialog(DeleteCampaignDialog)}
        />
      )}
      {plan.status === "submitted" && <Button onClick={openDialog(WithdrawDialog)}>Edit…</Button>}
      {plan.status === "submitted" && canEdit && !isWriter && (
        <>
          <Button onClick={openDialog(RejectDialog)}>Send back…</Button>
          <Button tone="primary" onClick={openDialog(ApproveDialog)}>
            Approve
          </Button>
        </>
      )}
      {!hasStarted(plan) && plan.status !== "submitted" && (
        <>
          <Button icon={CalendarClock} onClick={openDialog(ScheduleDialog)}>
            Schedule…
          </Button>
          {maySend && !mayPublish && (
            <Button tone="primary" onClick={send.run}>
              {send.label}
            </Button>
          )}
          {mayPublish && (
            <Button tone="primary" onClick={openDialog(PublishDialog)}>
              Publish now
            </Button>
          )}
          <Menu label="More for this campaign" commands={more} />
        </>
      )}
      {isRunning(plan) && (
        <>
          <Button icon={CalendarClock} onClick={openDialog(ScheduleDialog)}>
            {plan.ends_at ? "Change the end…" : "Set an end…"}
          </Button>
          <Button tone="primary" onClick={openDialog(EndDialog)}>
            End now
          </Button>
        </>
      )}
    </div>
  );
  const note = (
    <>
      <StatusBadge plan={plan} />
      <CampaignScope plan={plan} />
      <EditsButton label="Who edited it" of={{ plan: plan.id }} />
    </>
  );

  return (
    <Page title={plan.name} note={note} actions={actions}>
      {(plan.status === "failed" || plan.status === "missed") && (
        <p className="banner danger" role="alert">
          <TriangleAlert />
          <span>
            {plan.status === "missed"
              ? "An outage or a restore skipped all the time between its start and its end."
              : "It could not start."}{" "}
            {plan.error && explainFailure(plan.problem)} Editing it makes it a draft again.
          </span>
        </p>
      )}
      {!hasStarted(plan) && isOwn(plan) && <TestBanner plan={plan} />}
      {hasStarted(plan) ? (
        <StartedCampaign plan={plan} />
      ) : (
        <Draft plan={plan} onSteps={openDialog(StepsDialog)} onRecipe={openDialog(RecipeDialog)} />
      )}
      {dialog}
    </Page>
  );
}

function StartedCampaign({ plan }: { plan: Plan }) {
  const { categories } = plan;
  return (
    <Content>
      <p className="muted">
        {describeSchedule(plan)}, by <Authorship plan={plan} />
      </p>
      {plan.test && isOwn(plan) && <TestReport plan={plan} />}
      <Skipped plan={plan} />
      {plan.recipe && (
        <section>
          <h2>Recipe</h2>
          <p>
            <RankedBy recipe={plan.recipe} /> while the campaign runs.
          </p>
        </section>
      )}
      {plan.ops.length > 0 && (
        <section>
          <h2>Steps</h2>
          <Steps plan={plan} />
        </section>
      )}
      {categories.length > 1 && (
        <section>
          <h2>Categories</h2>
          <ul className="campaign-categories">
            {categories.map((id) => (
              <li key={id}>
                <CategoryLink id={id} />
              </li>
            ))}
          </ul>
        </section>
      )}
    </Content>
  );
}
