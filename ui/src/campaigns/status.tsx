import type { Plan } from "../api/types";
import { Badge, type Tone } from "../kit/Badge";
import { formatMoment } from "../lib/time";

const STATUSES: Record<Plan["status"], [label: string, tone: Tone]> = {
  draft: ["Draft", "neutral"],
  scheduled: ["Scheduled", "amber"],
  active: ["Running", "accent"],
  applied: ["Published", "accent"],
  ended: ["Ended", "neutral"],
  missed: ["Missed", "danger"],
  failed: ["Failed", "danger"],
  cancelled: ["Cancelled", "neutral"],
};

export function StatusBadge({ plan }: { plan: Plan }) {
  const [label, tone] = STATUSES[plan.status];
  return <Badge tone={tone}>{label}</Badge>;
}

export const hasStarted = ({ status }: Plan) => ["active", "applied", "ended"].includes(status);

export function describeSchedule({ starts_at: start, ends_at: end }: Plan) {
  if (start && end) return `${formatMoment(start)} to ${formatMoment(end)}`;
  if (end) return `Until ${formatMoment(end)}`;
  return start ? `From ${formatMoment(start)}` : "Not scheduled";
}
