import { Check, TriangleAlert } from "lucide-react";
import { Badge } from "../kit/Badge";
import type { PushStatus } from "./queries";
import { formatRecent } from "./labels";

export function PushBadge({ status: { state, live_at } }: { status: PushStatus }) {
  switch (state) {
    case "off":
      return <Badge>Not sent to the shop</Badge>;
    case "sending":
      return <Badge tone="amber">On its way to the shop…</Badge>;
    case "failed":
      return (
        <Badge tone="danger" icon={TriangleAlert}>
          Not live in the shop
        </Badge>
      );
    case "live":
      return (
        <Badge tone="accent" icon={Check}>
          Live in the shop{live_at && ` since ${formatRecent(live_at)}`}
        </Badge>
      );
  }
}
