import { Link } from "wouter";
import type { Plan } from "../api/types";
import { CategoryLink } from "../categories/CategoryLink";
import { OTHER_CATEGORY } from "../categories/queries";
import { useSession } from "../session/session";
import { Badge, type Tone } from "../kit/Badge";
import { pluralize } from "../lib/text";
import { formatDateTime } from "../lib/time";

export const STATUSES: Record<Plan["status"], [label: string, tone: Tone]> = {
  draft: ["Draft", "neutral"],
  submitted: ["Waiting for approval", "amber"],
  scheduled: ["Scheduled", "amber"],
  active: ["Running", "accent"],
  applied: ["Running", "accent"],
  ended: ["Ended", "neutral"],
  missed: ["Missed", "danger"],
  failed: ["Failed", "danger"],
  cancelled: ["Cancelled", "neutral"],
};

export function StatusBadge({ plan }: { plan: Plan }) {
  const [label, tone] = plan.rejection ? (["Sent back", "amber"] as const) : STATUSES[plan.status];
  return <Badge tone={tone}>{plan.test ? `${label} test` : label}</Badge>;
}

/** `active` has an end, and `applied` has none. */
export const RUNNING: Plan["status"][] = ["active", "applied"];

export const isRunning = ({ status }: Plan) => RUNNING.includes(status);

export const hasStarted = (plan: Plan) => isRunning(plan) || plan.status === "ended";

/** Whether all its categories are the user's. */
export const isOwn = ({ categories }: Plan) => !categories.includes(OTHER_CATEGORY);

export function useMayChange(plan: Plan) {
  const { canEdit, canDraft } = useSession();
  const isDraft = plan.status === "draft" || plan.status === "submitted";
  return isOwn(plan) && (canEdit || (canDraft && isDraft));
}

export function describeSchedule({ starts_at: start, ends_at: end }: Plan) {
  if (start && end) return `${formatDateTime(start)} to ${formatDateTime(end)}`;
  if (end) return `Until ${formatDateTime(end)}`;
  return start ? `From ${formatDateTime(start)}, with no end` : "Not scheduled";
}

/** Such as "Spring sale: Scheduled. From 1 March". */
export function describeState(plan: Plan) {
  const when = plan.status === "scheduled" || isRunning(plan) ? `. ${describeSchedule(plan)}` : "";
  return `${plan.name}: ${STATUSES[plan.status][0]}${when}`;
}

export function CampaignLink({ plan: { id, name } }: { plan: Pick<Plan, "id" | "name"> }) {
  return (
    <Link className="link" href={`/campaigns/${id}`}>
      {name}
    </Link>
  );
}

/** Shows a link to the campaign's only category, or the number of its categories. */
export function CampaignScope({ plan: { category, categories } }: { plan: Plan }) {
  if (categories.includes(OTHER_CATEGORY))
    return `${pluralize(categories.length - 1, "category", "categories")} of yours, and others`;
  return category ? (
    <CategoryLink id={category} />
  ) : (
    pluralize(categories.length, "category", "categories")
  );
}
