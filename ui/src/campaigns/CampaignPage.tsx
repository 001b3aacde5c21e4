import { useQuery } from "@tanstack/react-query";
import { CalendarClock, ListOrdered, PencilRuler, Trash2, TriangleAlert } from "lucide-react";
import type { ComponentType } from "react";
import { api, byId, call } from "../api/client";
import type { Plan } from "../api/types";
import { Arranger } from "../arrange/Arranger";
import { CategoryLink } from "../categories/CategoryLink";
import { Button, IconButton } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { Content, Page } from "../kit/Page";
import { Loaded } from "../kit/states";
import { useDialog } from "../kit/useDialog";
import { count, sentence } from "../lib/text";
import { useSession } from "../session/session";
import { DeleteDialog, PublishDialog, ScheduleDialog, type PlanDialogProps } from "./dialogs";
import { describeSchedule, hasStarted, StatusBadge } from "./status";
import { Steps } from "./Steps";

export function CampaignPage({ id }: { id: string }) {
  const plan = useQuery({
    queryKey: ["shop", "plan", id],
    queryFn: () => call(api.GET("/v1/plans/{id}", byId(id))),
  });
  return <Loaded query={plan}>{(loaded) => <Campaign plan={loaded} />}</Loaded>;
}

function Campaign({ plan }: { plan: Plan }) {
  const { canEdit } = useSession();
  const [dialog, open] = useDialog();
  const ask = (Asked: ComponentType<PlanDialogProps>) => () =>
    open((close) => <Asked plan={plan} onClose={close} />);

  const actions = canEdit && (
    <>
      <IconButton icon={Trash2} label="Delete the campaign" onClick={ask(DeleteDialog)} />
      {!hasStarted(plan) && (
        <>
          <Button icon={CalendarClock} onClick={ask(ScheduleDialog)}>
            Schedule…
          </Button>
          <Button tone="primary" onClick={ask(PublishDialog)}>
            Publish now
          </Button>
        </>
      )}
    </>
  );
  const note = (
    <>
      <StatusBadge plan={plan} />
      <CategoryLink id={plan.category} />
    </>
  );

  return (
    <Page title={plan.name} note={note} actions={actions}>
      {plan.error && (
        <p className="banner danger">
          <TriangleAlert />
          It could not start. {sentence(plan.error)}
        </p>
      )}
      {hasStarted(plan) ? <Record plan={plan} /> : <Draft plan={plan} onSteps={ask(StepsDialog)} />}
      {dialog}
    </Page>
  );
}

function Draft({ plan, onSteps }: { plan: Plan; onSteps: () => void }) {
  return (
    <>
      <p className="banner accent">
        <PencilRuler />
        <span className="grow">
          Shoppers see none of this until the campaign starts. {describeSchedule(plan)}.
        </span>
        <Button tone="quiet" icon={ListOrdered} onClick={onSteps}>
          {count(plan.ops.length, "step")}
        </Button>
      </p>
      <Arranger source={{ category: plan.category, plan: plan.id }} />
    </>
  );
}

function StepsDialog({ plan, onClose }: PlanDialogProps) {
  return (
    <Dialog title="Steps" shape="wide" onClose={onClose}>
      <Steps ops={plan.ops} />
    </Dialog>
  );
}

function Record({ plan }: { plan: Plan }) {
  return (
    <Content>
      <p className="muted">
        {describeSchedule(plan)}, by {plan.author}
      </p>
      {plan.skipped.length > 0 && (
        <p className="callout amber">It could not act on {plan.skipped.join(", ")}.</p>
      )}
      <section>
        <h2>Steps</h2>
        <Steps ops={plan.ops} />
      </section>
    </Content>
  );
}
