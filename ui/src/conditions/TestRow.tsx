import { X } from "lucide-react";
import { useId, useRef, type ComponentProps } from "react";
import { Button } from "../kit/Button";
import { CategorySelect, InlineSelect } from "./InlineSelect";
import type { Field } from "./condition";
import { CATEGORY, MAX_DAYS, newRow, testsOf, withoutNot, type DraftRow } from "./draft";
import { FieldSelect } from "./FieldSelect";
import { kindOf } from "./fields";
import { useFacets } from "./queries";

interface Props {
  row: DraftRow;
  /** Whether the row was just added, in which case its value gets the focus. */
  isNew: boolean;
  onChange: (row: DraftRow) => void;
}

/** Edits one test: a field, an operator and its values. */
export function TestRow({ row, isNew, onChange }: Props) {
  const { key, field, test, values } = row;

  function setField(next: Field) {
    const isAnotherTotal = typeof next !== "string" && typeof field !== "string";
    onChange(isAnotherTotal ? { ...row, field: next } : { ...newRow(next), key });
  }

  function setTest(next: string) {
    const isAlike = withoutNot(next) === withoutNot(test);
    const first = kindOf(field) === "time" ? "" : (values[0] ?? "");
    onChange({ ...row, test: next, values: isAlike ? values : [first] });
  }

  return (
    <>
      <FieldSelect hasCategory value={field} onChange={setField} />
      <InlineSelect label="Test" options={testsOf(field)} value={test} onChange={setTest} />
      <Values {...{ row, isNew, onChange }} />
    </>
  );
}

function Values({ row, isNew, onChange }: Props) {
  const { field, test, values } = row;
  const kind = kindOf(field);
  const setValue = (nth: number, text: string) =>
    onChange({ ...row, values: nth ? [values[0] ?? "", text] : [text, ...values.slice(1)] });
  const input = (label: string, props: ComponentProps<"input">, nth = 0) => (
    <input
      aria-label={label}
      required
      autoFocus={isNew && nth === 0}
      value={values[nth] ?? ""}
      onChange={({ target }) => setValue(nth, target.value)}
      {...props}
    />
  );

  if (field === CATEGORY) {
    return (
      <CategorySelect label="Category" value={values[0]!} onChange={(id) => setValue(0, id)} />
    );
  }
  if (kind === "flag") return null;
  if (withoutNot(test) === "is") return <Alternatives {...{ row, isNew, onChange }} />;
  if (withoutNot(test) === "contains") return input("Value", { maxLength: 200 });
  if (withoutNot(test) === "within_days") {
    return (
      <span className="phrase">
        {input("Days", { type: "number", min: 0, max: MAX_DAYS })} days
      </span>
    );
  }
  if (kind === "time") return input("Date", { type: "date", max: "9999-12-31" });
  const number = { type: "number", step: "any", ...(kind === "share" && { min: 0, max: 100 }) };
  return (
    <span className="phrase">
      {input(test === "between" ? "From" : "Value", number)}
      {test === "between" && <>and {input("To", number, 1)}</>}
      {kind === "share" && "%"}
    </span>
  );
}

/** Edits a list of values. The last is the one being typed, and counts without Enter. */
function Alternatives({ row, isNew, onChange }: Props) {
  const list = useId();
  const input = useRef<HTMLInputElement>(null);
  const suggestions = useFacets().find(({ field }) => field === row.field)?.values ?? [];
  const [kept, text] = [row.values.slice(0, -1), row.values.at(-1) ?? ""];
  const set = (...values: string[]) => onChange({ ...row, values });

  function addAnother() {
    if (text.trim()) set(...new Set([...kept, text.trim()]), "");
    input.current?.focus();
  }

  return (
    <>
      {kept.map((value, nth) => (
        <button
          key={nth}
          type="button"
          className="chip"
          aria-label={`Remove ${value}`}
          onClick={() => set(...kept.toSpliced(nth, 1), text)}
        >
          <span className="clip">{value}</span>
          <X />
        </button>
      ))}
      <input
        ref={input}
        aria-label="Value"
        list={list}
        autoComplete="off"
        maxLength={200}
        placeholder={kept.length > 0 ? "or…" : undefined}
        required={kept.length === 0}
        autoFocus={isNew}
        value={text}
        onChange={({ target }) => set(...kept, target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          event.preventDefault();
          addAnother();
        }}
      />
      <datalist id={list}>
        {suggestions.map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
      {text.trim() && (
        <Button tone="quiet" onClick={addAnother}>
          or…
        </Button>
      )}
    </>
  );
}
