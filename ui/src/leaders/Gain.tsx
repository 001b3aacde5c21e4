import { Badge } from "../kit/Badge";

const percent = new Intl.NumberFormat(undefined, { style: "percent", signDisplay: "exceptZero" });

export function Gain({ gain }: { gain?: string | null }) {
  if (!gain) return <span className="muted">–</span>;
  return <Badge tone={Number(gain) > 0 ? "accent" : "neutral"}>{percent.format(+gain)}</Badge>;
}
