import { navigate } from "wouter/use-browser-location";
import { api, byId, call } from "../api/client";
import type { Plan } from "../api/types";
import { enqueue } from "../api/writes";
import { describeUntil } from "../arrange/describe";
import { Input, TimeInput } from "../kit/fields";
import { FormDialog, type Entered } from "../kit/Form";
import { announce } from "../kit/Notices";
import { categoryPath } from "../lib/address";
import { fromInput, toInput } from "../lib/time";

export function NewCampaignDialog(props: { category: string; onClose: () => void }) {
  async function create(entered: Entered) {
    const body = { name: entered("name"), ops: [] };
    const plan = await call(
      api.POST("/v1/categories/{id}/plans", { ...byId(props.category), body }),
    );
    navigate(`/campaigns/${plan.id}`);
  }
  return (
    <FormDialog
      title="New campaign"
      action="Start a draft"
      onSubmit={create}
      onClose={props.onClose}
    >
      <Input label="Name" name="name" placeholder="Spring sale" maxLength={200} required />
    </FormDialog>
  );
}

export interface PlanDialogProps {
  plan: Plan;
  onClose: () => void;
}

export function ScheduleDialog({ plan, onClose }: PlanDialogProps) {
  async function save(entered: Entered) {
    const body = {
      name: entered("name"),
      starts_at: fromInput(entered("start")) ?? null,
      ends_at: fromInput(entered("end")) ?? null,
    };
    await enqueue(() => call(api.PUT("/v1/plans/{id}", { ...byId(plan.id), body })));
    announce(body.starts_at ? `Scheduled ${body.name}` : `Saved ${body.name} as a draft`);
  }
  return (
    <FormDialog title="Schedule" action="Save" onSubmit={save} onClose={onClose}>
      <TimeInput
        label="Starts"
        name="start"
        hint="Without a start, it stays a draft."
        defaultValue={toInput(plan.starts_at)}
      />
      <TimeInput
        label="Ends"
        name="end"
        hint="At its end, its changes are taken back."
        defaultValue={toInput(plan.ends_at)}
      />
      <Input label="Name" name="name" defaultValue={plan.name} maxLength={200} required />
    </FormDialog>
  );
}

export function PublishDialog({ plan, onClose }: PlanDialogProps) {
  async function publish() {
    await enqueue(() => call(api.POST("/v1/plans/{id}/publish", byId(plan.id))));
    announce(`Published ${plan.name}`);
    navigate(categoryPath(plan.category));
  }
  return (
    <FormDialog
      title={`Publish ${plan.name}?`}
      action="Publish"
      onSubmit={publish}
      onClose={onClose}
    >
      <p>Shoppers will see this order from now{describeUntil(plan.ends_at) || " on"}.</p>
    </FormDialog>
  );
}

export function DeleteDialog({ plan, onClose }: PlanDialogProps) {
  async function remove() {
    await enqueue(() => call(api.DELETE("/v1/plans/{id}", byId(plan.id))));
    announce(`Deleted ${plan.name}`);
    navigate(categoryPath(plan.category, "campaigns"));
  }
  return (
    <FormDialog
      title={`Delete ${plan.name}?`}
      action="Delete"
      danger
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        {plan.status === "active"
          ? "It ends now, and its changes are taken back."
          : "The category's order stays as it is."}
      </p>
    </FormDialog>
  );
}
