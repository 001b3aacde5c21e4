import { Link } from "wouter";
import { Button } from "../kit/Button";
import { ShowMoreList } from "../kit/states";
import { Table } from "../kit/Table";
import { useDialog } from "../kit/useDialog";
import { toSentence } from "../lib/text";
import { categoryPath } from "../lib/url";
import { useSession } from "../session/session";
import { formatRecent } from "./labels";
import { PushBadge } from "./PushBadge";
import { PushDialog, StopDialog } from "./PushDialog";
import type { PushStatus } from "./queries";

export function PushedCollections({ categories }: { categories: PushStatus[] }) {
  const { canEdit } = useSession();
  const [dialog, open] = useDialog();
  const sorted = categories.toSorted(
    (a, b) => Number(b.state === "failed") - Number(a.state === "failed"),
  );
  function toggle({ category: id, name, state }: PushStatus) {
    const Dialog = state === "off" ? PushDialog : StopDialog;
    open((close) => <Dialog {...{ id, name }} onClose={close} />);
  }
  if (sorted.length === 0) return null;
  return (
    <section>
      <h2>To the shop</h2>
      <ShowMoreList items={sorted} size={50}>
        {(shown) => (
          <Table label="To the shop" columns={["Collection", "State", "Details", "_Actions"]}>
            {shown.map((one) => (
              <tr key={one.category}>
                <td>
                  <Link href={categoryPath(one.category)}>
                    <strong>{one.name}</strong>
                  </Link>
                </td>
                <td>
                  <PushBadge status={one} />
                </td>
                <td>
                  {one.error
                    ? toSentence(one.error)
                    : one.corrected_at &&
                      `A reorder made in Shopify was put back at ${formatRecent(one.corrected_at)}.`}
                </td>
                <td className="number">
                  {canEdit && (
                    <Button tone="quiet" onClick={() => toggle(one)}>
                      {one.state === "off" ? "Send to the shop…" : "Stop sending…"}
                    </Button>
                  )}
                </td>
              </tr>
            ))}
          </Table>
        )}
      </ShowMoreList>
      {dialog}
    </section>
  );
}
