import { api, call } from "../api/client";
import type { Schemas } from "../api/types";
import { Button } from "../kit/Button";
import { FormDialog } from "../kit/Form";
import { useDialog } from "../kit/useDialog";
import { pluralize } from "../lib/text";
import { useSession } from "../session/session";

/** Asks for confirmation when a sync would remove more than a fifth of the shop. */
export function PendingRemovals({ products, collections, memberships }: Schemas["Removals"]) {
  const { canEdit } = useSession();
  const [dialog, open] = useDialog();
  const what = new Intl.ListFormat("en").format(
    [
      products && pluralize(products, "product"),
      collections && pluralize(collections, "collection"),
      memberships && pluralize(memberships, "place in a collection", "places in collections"),
    ].filter((part) => part !== 0),
  );
  const body = { confirm_removals: products + collections + memberships };
  const confirmDialog = (close: () => void) => (
    <FormDialog
      title="Remove what the shop no longer has"
      action="Remove"
      danger
      onSubmit={() => call(api.POST("/v1/shopify/sync", { body }))}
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
          Shopify no longer has {what}. That is more than a fifth, so Endcap removes nothing until
          someone agrees.
        </p>
        {canEdit && <Button onClick={() => open(confirmDialog)}>Remove them…</Button>}
      </div>
      {dialog}
    </>
  );
}
