import { Search } from "lucide-react";
import { useId, type ComponentProps, type ReactNode } from "react";
import { shopZone } from "../lib/time";
import { DateField, type DateFieldProps } from "./dates/DateField";

interface Labelled {
  label: string;
  hint?: ReactNode;
  warning?: ReactNode;
}

type ControlProps = { id: string; "aria-describedby"?: string };

export function FormField({
  label,
  hint,
  warning,
  children,
}: Labelled & { children: (controlProps: ControlProps) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
      {warning && (
        <small className="callout amber" role="alert">
          {warning}
        </small>
      )}
    </div>
  );
}

type InputProps = Labelled & ComponentProps<"input">;

export function Input({ label, hint, warning, ...rest }: InputProps) {
  return (
    <FormField {...{ label, hint, warning }}>
      {(controlProps) => <input autoComplete="off" {...controlProps} {...rest} />}
    </FormField>
  );
}

export function DateInput(props: DateFieldProps) {
  return <DateField granularity="day" {...props} />;
}

export function TimeInput({
  hint,
  hasSeconds,
  ...rest
}: DateFieldProps & { hasSeconds?: boolean }) {
  const zone = `Shop time (${shopZone()}).`;
  return (
    <DateField
      granularity={hasSeconds ? "second" : "minute"}
      hint={hint ? `${hint} ${zone}` : zone}
      {...rest}
    />
  );
}

export function TextArea({ label, hint, warning, ...rest }: Labelled & ComponentProps<"textarea">) {
  return (
    <FormField {...{ label, hint, warning }}>
      {(controlProps) => <textarea {...controlProps} {...rest} />}
    </FormField>
  );
}

/** Maps each option's value to its label. */
export type Options<Value extends string = string> = Readonly<Partial<Record<Value, string>>>;

type SelectProps = Labelled & ComponentProps<"select"> & { options: Options; blank?: string };

export function Select({ label, hint, warning, options, blank, ...rest }: SelectProps) {
  return (
    <FormField {...{ label, hint, warning }}>
      {(controlProps) => (
        <select {...controlProps} {...rest}>
          {blank && <option value="">{blank}</option>}
          {Object.entries(options).map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      )}
    </FormField>
  );
}

export function Checkbox({ label, ...rest }: { label: ReactNode } & ComponentProps<"input">) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...rest} />
      {label}
    </label>
  );
}

interface SearchProps extends ComponentProps<"input"> {
  label: string;
  onText: (text: string) => void;
}

export function SearchBox({ label, onText, ...rest }: SearchProps) {
  return (
    <div className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        autoComplete="off"
        maxLength={200}
        onChange={(event) => onText(event.target.value)}
        // Enter in a search box must not submit the form around it.
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        {...rest}
      />
    </div>
  );
}
