import { TimeInput } from "../../kit/fields";
import { FormDialog } from "../../kit/Form";
import { fromInput } from "../../lib/time";
import { naming } from "../describe";
import type { EditDialogProps } from "./props";

export function HideDialog({ items, submit, onClose }: EditDialogProps) {
  const products = items.map((item) => item.id);
  return (
    <FormDialog
      title={`Hide ${naming(items.map((item) => item.name))}`}
      action="Hide"
      onSubmit={(entered) => submit([{ op: "hide", products, until: fromInput(entered("until")) }])}
      onClose={onClose}
    >
      <TimeInput label="Until" name="until" hint="Then shoppers see it again." required />
    </FormDialog>
  );
}
