import { Send, TriangleAlert, Undo2 } from "lucide-react";
import { Link } from "wouter";
import type { Category } from "../api/types";
import { Button } from "../kit/Button";
import { useDialog } from "../kit/useDialog";
import { categoryPath } from "../lib/url";
import { toSentence } from "../lib/text";
import { useSession } from "../session/session";
import { PushBadge } from "./PushBadge";
import { PushDialog } from "./PushDialog";
import { usePushStatus } from "./queries";
import { formatRecent } from "./labels";
import "./shopify.css";

const CORRECTION_SHOWN_MS = 3600 * 1000;

/** Shows a collection's push status beside its title, with a button to start pushing. */
export function PushControls({ category }: { category: Category }) {
  const query = usePushStatus(category.id);
  // The last answer may no longer be true, as when the collection has been deleted.
  const status = query.isError ? undefined : query.data;
  const { canEdit } = useSession();
  const [dialog, open] = useDialog();
  const { id, name } = category;
  return (
    <>
      <div className="row in-shop">
        {status && (
          <Link href={categoryPath(id, "deliveries")} title="See when each version went live">
            <PushBadge status={status} />
          </Link>
        )}
        {canEdit && !category.push && (
          <Button
            tone="quiet"
            icon={Send}
            onClick={() => open((close) => <PushDialog {...{ id, name }} onClose={close} />)}
          >
            Send to the shop…
          </Button>
        )}
      </div>
      {dialog}
    </>
  );
}

/** Warns that a push is failing, or that a recent reorder in Shopify was reverted. */
export function PushBanner({ id }: { id: string }) {
  const { data: status, dataUpdatedAt } = usePushStatus(id);
  if (status?.error) {
    return (
      <p className="banner danger" role="status">
        <TriangleAlert />
        <span className="grow">{toSentence(status.error)} Endcap keeps trying.</span>
      </p>
    );
  }
  const at = status?.state !== "off" && status?.corrected_at;
  if (!at || dataUpdatedAt - Date.parse(at) > CORRECTION_SHOWN_MS) return null;
  return (
    <p className="banner amber" role="status">
      <Undo2 />
      <span className="grow">
        Someone reordered this collection in Shopify. Endcap put it back at {formatRecent(at)}.
      </span>
    </p>
  );
}
