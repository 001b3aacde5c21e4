import { TimeInput } from "../../kit/fields";
import { FormDialog } from "../../kit/Form";
import { fromInput, toInput } from "../../lib/time";
import { describeProducts } from "../describe";
import type { EditDialogProps } from "./props";

export function HoldDialog({ items, submit, onClose }: EditDialogProps) {
  const products = items.map((item) => item.id);
  return (
    <FormDialog
      title={`Hold ${describeProducts(items.map((item) => item.name))}`}
      action="Hold"
      onSubmit={(getField) =>
        submit([{ op: "hold", products, until: fromInput(getField("until")) }])
      }
      onClose={onClose}
    >
      <TimeInput
        label="Until"
        name="until"
        hint="Then a recipe or a sort can move it again."
        defaultValue={toInput(items[0]?.held_until)}
        required
      />
    </FormDialog>
  );
}
