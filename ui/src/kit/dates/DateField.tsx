/**
 * Fields for a date, and for a time in the shop's zone, built on React Aria.
 *
 * A value is text, as `lib/time.ts` converts it, and is blank for none. The field keeps what is being
 * typed to itself, and reports only a whole and valid value. Until then its form cannot be submitted.
 */

import { createCalendar, type DateValue } from "@internationalized/date";
import {
  useEffect,
  useRef,
  useState,
  type ClipboardEvent,
  type KeyboardEvent,
  type ReactNode,
} from "react";
import { useDateField, useDateSegment } from "react-aria/useDateField";
import {
  useDateFieldState,
  type DateFieldState,
  type DateSegment,
} from "react-stately/useDateFieldState";
import { isRepeatedTime } from "../../lib/time";
import { CalendarButton } from "./CalendarButton";
import {
  findFault,
  formatValue,
  isBlank,
  midnight,
  onDay,
  parseValue,
  type Granularity,
} from "./values";
import "./dates.css";

export interface DateFieldProps {
  label: string;
  /** Leaves the label and the hint to screen readers, where the text around the field says it. */
  isLabelHidden?: boolean;
  hint?: string;
  warning?: ReactNode;
  name?: string;
  value?: string;
  defaultValue?: string;
  /** The last date that it takes. */
  max?: string;
  required?: boolean;
  autoFocus?: boolean;
  /** It has the shape of an input's handler, so that forms bind every field alike. */
  onChange?: (change: { target: { value: string } }) => void;
}

export function DateField(props: DateFieldProps & { granularity: Granularity }) {
  const { label, isLabelHidden, hint, warning, name, max, required, autoFocus, granularity } =
    props;
  const { value: given = props.defaultValue ?? "" } = props;
  const [draft, setDraft] = useState(() => parseValue(given, granularity));
  const [lastGiven, setLastGiven] = useState(given);
  const [isFaultShown, setFaultShown] = useState(false);
  const text = formatValue(draft, granularity);
  if (given !== lastGiven) {
    setLastGiven(given);
    if (given !== text) setDraft(parseValue(given, granularity));
  }

  function change(next: DateValue | null) {
    setDraft(next);
    if (findFault(next, { max, required })) return;
    props.onChange?.({ target: { value: formatValue(next, granularity) } });
  }

  const [placeholderValue] = useState(() => midnight(granularity));
  const state: DateFieldState = {
    ...useDateFieldState({
      value: draft,
      onChange: change,
      locale: navigator.language,
      hideTimeZone: !(draft && "timeZone" in draft && isRepeatedTime(draft.toAbsoluteString())),
      shouldForceLeadingZeros: true,
      isRequired: required,
      ...{ createCalendar, granularity, placeholderValue },
    }),
    // On blur, this would turn 31 February into the 28th.
    confirmPlaceholder: () => undefined,
  };
  const [group, input] = [useRef<HTMLDivElement>(null), useRef<HTMLInputElement>(null)];
  const { labelProps, fieldProps, descriptionProps } = useDateField(
    {
      label,
      description: hint,
      autoFocus,
      onFocusChange: (isFocused) => setFaultShown(!isFocused),
    },
    state,
    group,
  );
  const fault = findFault(draft, { max, required }, state);
  useEffect(() => input.current?.setCustomValidity(fault ?? ""), [input, fault]);

  const segments = () => [...group.current!.querySelectorAll<HTMLElement>("[role=spinbutton]")];
  const typedIn = useRef<EventTarget>(undefined);
  function onKeyDown({ key, target }: KeyboardEvent) {
    if (key === "Enter") {
      setFaultShown(true);
      input.current?.form?.requestSubmit();
    }
    // Without this, the month of 1/2/2026 would be 12.
    if (/^[/.:-]$/.test(key) && typedIn.current === target) {
      const all = segments();
      all[all.indexOf(target as HTMLElement) + 1]?.focus();
    }
    if (key !== "Shift") typedIn.current = /^\d$/.test(key) ? target : undefined;
  }

  function onPaste(event: ClipboardEvent) {
    event.preventDefault();
    const pasted = parseValue(event.clipboardData.getData("text").trim(), granularity);
    if (pasted) change(pasted);
  }

  return (
    <div className="field date-field">
      <span {...labelProps} className={isLabelHidden ? "visually-hidden" : "label"}>
        {label}
      </span>
      <div
        className="date-box"
        data-invalid={(isFaultShown && fault) || undefined}
        title={isLabelHidden ? hint : undefined}
      >
        <div {...fieldProps} ref={group} onKeyDownCapture={onKeyDown} onPaste={onPaste}>
          {state.segments.map((segment, nth) => (
            <Segment key={nth} {...{ segment, state }} />
          ))}
        </div>
        <CalendarButton
          of={label}
          value={fault ? null : draft}
          max={max}
          onChoose={(day) => change(onDay(day, draft ?? placeholderValue))}
          onClear={required || isBlank(state) ? undefined : () => state.setValue(null)}
        />
        {isFaultShown && fault && (
          <small className="date-fault" role="alert">
            {fault}
          </small>
        )}
      </div>
      <input
        ref={input}
        hidden
        name={name}
        value={text}
        onChange={() => undefined}
        onInvalid={(event) => {
          event.preventDefault();
          segments()[0]?.focus();
          setFaultShown(true);
        }}
      />
      {hint && (
        <small {...descriptionProps} hidden={isLabelHidden}>
          {hint}
        </small>
      )}

      {warning && (
        <small className="callout amber" role="alert">
          {warning}
        </small>
      )}
    </div>
  );
}

function Segment({ segment, state }: { segment: DateSegment; state: DateFieldState }) {
  const ref = useRef<HTMLSpanElement>(null);
  const { segmentProps } = useDateSegment(segment, state, ref);
  return (
    <span {...segmentProps} ref={ref} data-type={segment.type}>
      {segment.text}
    </span>
  );
}
