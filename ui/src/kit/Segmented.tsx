import type { LucideIcon } from "lucide-react";
import type { Options } from "./fields";

interface Props<Value extends string> {
  label: string;
  options: Options<Value>;
  /** Shown in place of the options' labels. */
  icons?: Record<Value, LucideIcon>;
  value: Value;
  onChange: (value: Value) => void;
}

export function Segmented<Value extends string>(props: Props<Value>) {
  const { label, options, icons, value, onChange } = props;
  return (
    <div className="segmented" role="group" aria-label={label}>
      {(Object.entries(options) as [Value, string][]).map(([option, text]) => {
        const Icon: LucideIcon | undefined = icons?.[option];
        return (
          <button
            key={option}
            type="button"
            title={Icon && text}
            aria-pressed={option === value}
            onClick={() => onChange(option)}
          >
            {Icon ? <Icon /> : text}
          </button>
        );
      })}
    </div>
  );
}
