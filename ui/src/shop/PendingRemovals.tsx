import type { Schemas } from "../api/types";
import { Button } from "../kit/Button";
import { FormDialog } from "../kit/Form";
import { useDialog } from "../kit/useDialog";
import { pluralize } from "../lib/text";
import { useSession } from "../session/session";
import { PLATFORMS, syncShop, type Platform } from "./queries";

/** Asks for confirmation when a sync would remove more than a fifth of the shop. */
export function PendingRemovals(props: Schemas["Removals"] & { platform: Platform }) {
  const { platform, products, collections, memberships } = props;
  const { canEdit } = useSession();
  const [dialog, open] = useDialog();
  const what = new Intl.ListFormat("en").format(
    [
      products && pluralize(products, "product"),
      collections && pluralize(collections, "collection"),
      memberships && pluralize(memberships, "place in a collection", "places in collections"),
    ].filter((part) => part !== 0),
  );

  const confirmDialog = (close: () => void) => (
    <FormDialog
      title="Remove what the shop no longer has"
      action="Remove"
      danger
      onSubmit={() => syncShop(products + collections + memberships)}
      onClose={close}
    >
      <p>
        This takes away {what}.{" "}
        {products > 0 && "The products are unpublished, and lose their positions. "}History keeps
        every past order.
      </p>
    </FormDialog>
  );
  return (
    <>
      <div className="callout amber row">
        <p className="grow">
          {PLATFORMS[platform]} no longer has {what}. That is more than a fifth, so Endcap removes
          nothing until someone agrees.
        </p>
        {canEdit && <Button onClick={() => open(confirmDialog)}>Remove them…</Button>}
      </div>
      {dialog}
    </>
  );
}
