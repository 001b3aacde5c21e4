/** Sending a campaign for approval, and approving it or sending it back. */

import { CornerUpLeft } from "lucide-react";
import { useState } from "react";
import { api, byId, call } from "../api/client";
import type { Plan } from "../api/types";
import { enqueue } from "../api/writes";
import { Actor } from "../audit/Actor";
import { TextArea } from "../kit/fields";
import { FormDialog } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { useFormEdits } from "../kit/useFormEdits";
import { formatDateTime } from "../lib/time";
import type { PlanDialogProps } from "./dialogs";
import { savePlan } from "./save";
import { describeState } from "./status";

function describeStart({ starts_at: start, ends_at: end }: Plan, now: number) {
  const from = start && Date.parse(start) > now ? `from ${formatDateTime(start)}` : "at once";
  return `${from}${end ? `, until ${formatDateTime(end)}` : ""}`;
}

export function SubmitDialog({ plan, onClose }: PlanDialogProps) {
  const [now] = useState(Date.now);
  const isEmpty = plan.ops.length === 0 && !plan.recipe;
  async function submit() {
    await enqueue(() => call(api.POST("/v1/plans/{id}/submit", byId(plan.id))));
    announce(`Sent “${plan.name}” for approval`);
  }
  return (
    <FormDialog
      title={`Send “${plan.name}” for approval?`}
      action="Send"
      disabled={isEmpty}
      onSubmit={submit}
      onClose={onClose}
    >
      {isEmpty ? (
        <p className="callout amber">It would change nothing. Arrange it first.</p>
      ) : (
        <p>
          Merchandisers get a notice, and one who has not worked on it can approve it. Shoppers then
          see it {describeStart(plan, now)}.
        </p>
      )}
    </FormDialog>
  );
}

export function ApproveDialog({ plan, onClose }: PlanDialogProps) {
  // The campaign may be edited while this is open, and only what was on screen is approved.
  const [seen] = useState(() => ({ plan, now: Date.now() }));
  async function approve() {
    const body = { revision: seen.plan.revision };
    announce(
      describeState(
        await enqueue(() => call(api.POST("/v1/plans/{id}/approve", { ...byId(plan.id), body }))),
      ),
    );
  }
  return (
    <FormDialog
      title={`Approve “${seen.plan.name}”?`}
      action="Approve"
      onSubmit={approve}
      onClose={onClose}
    >
      <p>
        Shoppers will see it {describeStart(seen.plan, seen.now)}. History names you as its
        approver.
      </p>
    </FormDialog>
  );
}

export function RejectDialog({ plan, onClose }: PlanDialogProps) {
  const { values, isDirty, text } = useFormEdits({ reason: "" });
  async function reject() {
    const body = { reason: values.reason.trim() };
    await enqueue(() => call(api.POST("/v1/plans/{id}/reject", { ...byId(plan.id), body })));
    announce(`Sent “${plan.name}” back`);
  }
  return (
    <FormDialog
      title={`Send “${plan.name}” back?`}
      action="Send back"
      isDirty={isDirty}
      onSubmit={reject}
      onClose={onClose}
    >
      <TextArea
        label="Reason"
        hint="It becomes a draft again, with your reason at the top."
        {...text("reason")}
        maxLength={2000}
        required
      />
    </FormDialog>
  );
}

export function WithdrawDialog({ plan, onClose }: PlanDialogProps) {
  const withdraw = async () =>
    announce(describeState(await enqueue(() => savePlan(plan.id, () => ({})))));
  return (
    <FormDialog
      title={`Edit “${plan.name}”?`}
      action="Make it a draft"
      onSubmit={withdraw}
      onClose={onClose}
    >
      <p>
        It no longer waits for approval. Once it is sent again, someone other than you must approve
        it.
      </p>
    </FormDialog>
  );
}

export function SentBack({ plan: { rejection } }: { plan: Plan }) {
  if (!rejection) return null;
  return (
    <p className="banner amber" role="status">
      <CornerUpLeft />
      <span className="grow">
        <Actor of={rejection} /> sent it back on {formatDateTime(rejection.at)}: “{rejection.reason}
        ”
      </span>
    </p>
  );
}

/** Who wrote a campaign, and who approved it. */
export function Authorship({ plan }: { plan: Plan }) {
  const { author, author_kind, author_id, approved_by, approver_kind, approver_id } = plan;
  return (
    <>
      <Actor of={{ actor: author, actor_kind: author_kind, actor_id: author_id }} />
      {approved_by && (
        <>
          , approved by{" "}
          <Actor of={{ actor: approved_by, actor_kind: approver_kind, actor_id: approver_id }} />
        </>
      )}
    </>
  );
}
