import { useCategory } from "../../categories/queries";
import { TimeInput } from "../../kit/fields";
import { FormDialog } from "../../kit/Form";
import { fromInput, toInput } from "../../lib/time";
import { shopifyHideNote } from "../../shopify/labels";
import { describeProducts } from "../describe";
import type { EditDialogProps } from "./props";

export function HideDialog({ source, items, submit, onClose }: EditDialogProps) {
  const products = items.map((item) => item.id);
  const inShop = shopifyHideNote(useCategory(source.category).data);
  return (
    <FormDialog
      title={`Hide ${describeProducts(items.map((item) => item.name))}`}
      action="Hide"
      onSubmit={(getField) =>
        submit([{ op: "hide", products, until: fromInput(getField("until")) }])
      }
      onClose={onClose}
    >
      {inShop && <p className="callout amber">{inShop}.</p>}
      <TimeInput
        label="Until"
        name="until"
        hint="Then shoppers see it again."
        defaultValue={toInput(items[0]?.hidden_until)}
        required
      />
    </FormDialog>
  );
}
