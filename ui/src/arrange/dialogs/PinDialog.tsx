import { Input, TimeInput } from "../../kit/fields";
import { FormDialog, type GetField } from "../../kit/Form";
import { fromInput } from "../../lib/time";
import { describeProducts } from "../describe";
import type { EditDialogProps } from "./props";

export function PinDialog({ items, submit, onClose }: EditDialogProps) {
  const pin = (getField: GetField) =>
    submit(
      items.map(({ id }, nth) => ({
        op: "pin",
        product: id,
        position: Number(getField("position")) + nth,
        until: fromInput(getField("until")),
      })),
    );

  return (
    <FormDialog
      title={`Pin ${describeProducts(items.map((item) => item.name))}`}
      action="Pin"
      onSubmit={pin}
      onClose={onClose}
    >
      <Input
        label={items.length > 1 ? "First position" : "Position"}
        hint="Shoppers find a pinned product at its position, whatever moves around it."
        name="position"
        type="number"
        min={1}
        defaultValue={items[0]?.position}
        onFocus={(event) => event.target.select()}
        required
      />
      <TimeInput label="Until" name="until" hint="Optional." />
    </FormDialog>
  );
}
