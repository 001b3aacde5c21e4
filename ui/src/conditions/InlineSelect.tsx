import { useCategories } from "../categories/queries";
import type { Options } from "../kit/fields";

interface Props<Value extends string> {
  label: string;
  options: Options<Value> | [Value, string][];
  value: Value;
  onChange: (value: Value) => void;
}

/** A select that reads as a word of a sentence, so its label is not shown. */
export function InlineSelect<Value extends string>({
  label,
  options,
  value,
  onChange,
}: Props<Value>) {
  return (
    <select
      aria-label={label}
      required
      value={value}
      onChange={({ target }) => onChange(target.value as Value)}
    >
      {(Array.isArray(options)
        ? options
        : Object.entries<string>(options as Record<string, string>)
      ).map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface CategoryProps extends Omit<Props<string>, "options"> {
  except?: string;
}

export function CategorySelect({ except, ...props }: CategoryProps) {
  const { value } = props;
  const entries = useCategories().data;
  const options = (entries ?? [])
    .filter(({ id }) => id !== except)
    .map(({ id, label }): [string, string] => [id, label]);
  if (!options.some(([id]) => id === value)) {
    options.unshift([value, !value ? "Choose a category" : entries ? `${value} (deleted)` : value]);
  }
  return <InlineSelect options={options} {...props} />;
}
