import type { Schemas } from "../api/types";
import { Badge } from "../kit/Badge";

const percent = new Intl.NumberFormat(undefined, { style: "percent", signDisplay: "exceptZero" });

export function Gain({ trend: { gain, new: isNew } }: { trend: Schemas["Trend"] }) {
  if (gain) return <Badge tone={+gain > 0 ? "accent" : "neutral"}>{percent.format(+gain)}</Badge>;
  return isNew ? <Badge tone="accent">New</Badge> : <span className="muted">–</span>;
}
