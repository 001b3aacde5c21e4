import { Checkbox, Input, Select, type Options } from "../kit/fields";
import type { OptionsProps } from "./upload";

const FLAGS = {
  complete: "The file is the whole catalog",
  variants: "Rows with the same SKU, or none, are variants",
  arrange: "Order categories as the rows are",
  restore: "Bring back what was removed",
  overwrite: "Overwrite later moves",
};

/** What is detected, unless the file is read wrongly. */
export const PARSING = {
  decimal_mark: "Decimal mark",
  date_order: "Dates",
  image_base: "Images are under",
  encoding: "Encoding",
  separator: "Between cells",
  sheet: "Sheet",
};

export type OptionName = keyof typeof FLAGS | keyof typeof PARSING;

const CHOICES: Partial<Record<OptionName, Options>> = {
  decimal_mark: { point: "Point: 12.50", comma: "Comma: 12,50" },
  date_order: { day: "Day first: 31/1", month: "Month first: 1/31" },
};

const isFlag = (name: OptionName): name is keyof typeof FLAGS => name in FLAGS;

export function OptionControl({ name, options, onChange }: OptionsProps & { name: OptionName }) {
  if (isFlag(name)) {
    return (
      <Checkbox
        label={FLAGS[name]}
        checked={options[name] ?? false}
        onChange={({ target }) => onChange({ [name]: target.checked })}
      />
    );
  }
  const props = {
    label: PARSING[name],
    value: options[name] ?? "",
    onChange: ({ target }: { target: { value: string } }) =>
      onChange({ [name]: target.value || undefined }),
  };
  const choices = CHOICES[name];
  return choices ? <Select blank="Detect" options={choices} {...props} /> : <Input {...props} />;
}
