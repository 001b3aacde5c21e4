import { useState, type ComponentType } from "react";
import { navigate } from "../lib/history";
import { api, byId, call } from "../api/client";
import type { Plan } from "../api/types";
import { enqueue } from "../api/writes";
import { Dialog } from "../kit/Dialog";
import { Input, TimeInput } from "../kit/fields";
import { FormDialog, type GetField } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { useFormEdits } from "../kit/useFormEdits";
import { categoryPath } from "../lib/url";
import { pluralize } from "../lib/text";
import { formatDateTime, fromInput, toInput } from "../lib/time";
import { isValidCategoryCount, CategoryPicker, useCheckedOverrides } from "./CategoryPicker";
import { publishPlan, savePlan } from "./save";
import { describeState, hasStarted, isRunning } from "./status";
import { Steps } from "./Steps";

export function NewCampaignDialog({
  category,
  onClose,
}: {
  category?: string;
  onClose: () => void;
}) {
  const { applyTo, setChecked } = useCheckedOverrides();
  const categories = applyTo(category ? [category] : []);
  async function create(getField: GetField) {
    const body = { name: getField("name").trim(), categories, ops: [] };
    const plan = await call(api.POST("/v1/plans", { body }));
    navigate(`/campaigns/${plan.id}`);
  }
  return (
    <FormDialog
      title="New campaign"
      action="Start a draft"
      isDirty={categories.length > 1}
      disabled={!isValidCategoryCount(categories)}
      onSubmit={create}
      onClose={onClose}
    >
      <Input label="Name" name="name" placeholder="Spring sale" maxLength={200} required />
      <CategoryPicker chosen={categories} onChange={setChecked} />
    </FormDialog>
  );
}

export interface PlanDialogProps {
  plan: Plan;
  onClose: () => void;
}

/** Returns the open dialog, which follows the campaign as it changes, and a maker of click handlers that open one. */
export function usePlanDialog(plan?: Plan) {
  const [open, setOpen] = useState<{ Dialog: ComponentType<PlanDialogProps> }>();
  if (open && !plan) setOpen(undefined);
  const dialog = open && plan && <open.Dialog plan={plan} onClose={() => setOpen(undefined)} />;
  return [dialog, (Dialog: ComponentType<PlanDialogProps>) => () => setOpen({ Dialog })] as const;
}

const inCategories = ({ categories: { length } }: Plan) =>
  length > 1 ? ` in ${pluralize(length, "category", "categories")}` : "";

export function CategoriesDialog({ plan, onClose }: PlanDialogProps) {
  const { applyTo, setChecked } = useCheckedOverrides();
  const chosen = applyTo(plan.categories);
  async function save() {
    const saved = await enqueue(() =>
      savePlan(plan.id, ({ categories }) => ({ categories: applyTo(categories) })),
    );
    announce(
      `${saved.name} is for ${pluralize(saved.categories.length, "category", "categories")}`,
    );
  }
  return (
    <FormDialog
      title="Categories"
      action="Save"
      disabled={!isValidCategoryCount(chosen)}
      onSubmit={save}
      onClose={onClose}
    >
      <CategoryPicker chosen={chosen} onChange={setChecked} />
    </FormDialog>
  );
}

export function StepsDialog({ plan, onClose }: PlanDialogProps) {
  return (
    <Dialog title="Steps" shape="wide" onClose={onClose}>
      <Steps plan={plan} />
    </Dialog>
  );
}

const endHint = ({ test }: Plan) =>
  `At its end, its changes are taken back. ${test ? "A test needs one." : "Without one, it runs until you end it."}`;

const toTime = (typed?: string) => (typed === undefined ? undefined : (fromInput(typed) ?? null));

const timeLabels = (time?: string | null) =>
  time ? { [toInput(time)]: formatDateTime(time) } : {};

export function ScheduleDialog({ plan, onClose }: PlanDialogProps) {
  const { changed, isDirty, text } = useFormEdits({
    name: plan.name,
    start: toInput(plan.starts_at),
    end: toInput(plan.ends_at),
  });
  async function save() {
    // A start is sent even if it is the same, since that is what schedules a draft that has one.
    const keptStart = (latest: Plan) => (hasStarted(latest) ? undefined : latest.starts_at);
    const edit = (latest: Plan) => ({
      name: changed.name?.trim(),
      starts_at: changed.start === undefined ? keptStart(latest) : toTime(changed.start),
      ends_at: toTime(changed.end),
    });
    if (!isDirty && (hasStarted(plan) || !plan.starts_at)) return announce(describeState(plan));
    announce(describeState(await enqueue(() => savePlan(plan.id, edit))));
  }
  return (
    <FormDialog
      title={!hasStarted(plan) ? "Schedule" : plan.ends_at ? "Change the end" : "Set an end"}
      action="Save"
      isDirty={isDirty}
      onSubmit={save}
      onClose={onClose}
    >
      {!hasStarted(plan) && (
        <TimeInput
          label="Starts"
          hint={
            plan.needs_approval
              ? "It stays a draft until it is approved. Without a start, it then starts at once."
              : "Without a start, it stays a draft."
          }
          {...text("start", timeLabels(plan.starts_at))}
        />
      )}
      <TimeInput label="Ends" hint={endHint(plan)} {...text("end", timeLabels(plan.ends_at))} />
      <Input label="Name" maxLength={200} required {...text("name")} />
    </FormDialog>
  );
}

export function PublishDialog({ plan, onClose }: PlanDialogProps) {
  const { changed, text } = useFormEdits({ end: toInput(plan.ends_at) });
  const effects = [
    plan.recipe && "recipe's order",
    plan.ops.length > 0 && pluralize(plan.ops.length, "step"),
  ];
  const isEmpty = plan.ops.length === 0 && !plan.recipe;
  const [now] = useState(Date.now);
  const isOver = changed.end === undefined && Date.parse(plan.ends_at ?? "") <= now;
  async function publish() {
    const started = await enqueue(() => publishPlan(plan, toTime(changed.end)));
    announce(`Published ${started.name}${inCategories(started)}`);
    if (started.category) navigate(categoryPath(started.category));
  }
  return (
    <FormDialog
      title={`Publish ${plan.name}?`}
      action="Publish"
      disabled={isEmpty || isOver}
      onSubmit={publish}
      onClose={onClose}
    >
      {isEmpty || isOver ? (
        <p className="callout amber">
          {isEmpty
            ? "It has no steps and no recipe, so it would change nothing. Arrange it first."
            : "Its end has passed. Give it a later one, or clear it."}
        </p>
      ) : (
        <p>
          Shoppers will see its {effects.filter(Boolean).join(" and ")}
          {inCategories(plan)} from now on{plan.test && ", in half of the periods"}.
        </p>
      )}
      <TimeInput label="Ends" hint={endHint(plan)} {...text("end", timeLabels(plan.ends_at))} />
    </FormDialog>
  );
}

export function EndDialog({ plan, onClose }: PlanDialogProps) {
  async function end() {
    announce(
      describeState(await enqueue(() => call(api.POST("/v1/plans/{id}/end", byId(plan.id))))),
    );
  }
  return (
    <FormDialog title={`End ${plan.name} now?`} action="End now" onSubmit={end} onClose={onClose}>
      <p>
        Its changes are taken back{inCategories(plan)}. What people have changed since it started
        stays.{plan.test && " The verdict goes by the periods so far, and so is less sure."}
      </p>
    </FormDialog>
  );
}

export function DeleteCampaignDialog({ plan, onClose }: PlanDialogProps) {
  async function remove() {
    const { name, category } = await enqueue(() =>
      call(api.DELETE("/v1/plans/{id}", byId(plan.id))),
    );
    announce(`Deleted ${name}`);
    if (location.pathname.startsWith("/campaigns/"))
      navigate(category ? categoryPath(category, "campaigns") : "/campaigns");
  }
  return (
    <FormDialog
      title={`Delete ${plan.name}?`}
      action="Delete"
      danger
      onSubmit={remove}
      onClose={onClose}
    >
      <p>{describeDeletion(plan)}</p>
    </FormDialog>
  );
}

function describeDeletion(plan: Plan) {
  if (!isRunning(plan)) return "What shoppers see stays as it is.";
  return plan.ends_at || plan.recipe
    ? `It ends now, and its changes are taken back${inCategories(plan)}.`
    : "It has no end, so its changes stay for good. To take them back, choose End now instead.";
}
