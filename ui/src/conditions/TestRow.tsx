import { useId, type ComponentProps } from "react";
import { DateInput } from "../kit/fields";
import { TagInput } from "../kit/TagInput";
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
  if (kind === "time") {
    return (
      <DateInput
        label="Date"
        isLabelHidden
        required
        value={values[0]}
        onChange={({ target }) => setValue(0, target.value)}
      />
    );
  }
  const number = { type: "number", step: "any", ...(kind === "share" && { min: 0, max: 100 }) };
  return (
    <span className="phrase">
      {input(test === "between" ? "From" : "Value", number)}
      {test === "between" && <>and {input("To", number, 1)}</>}
      {kind === "share" && "%"}
    </span>
  );
}

function Alternatives({ row, isNew, onChange }: Props) {
  const list = useId();
  const suggestions = useFacets().find(({ field }) => field === row.field)?.values ?? [];
  const isFirst = row.values.length < 2;

  return (
    <>
      <TagInput
        aria-label="Value"
        listLabel="Alternatives"
        addLabel="or…"
        list={list}
        maxLength={200}
        placeholder={isFirst ? undefined : "or…"}
        required={isFirst}
        autoFocus={isNew}
        values={row.values}
        onValues={(values) => onChange({ ...row, values })}
      />
      <datalist id={list}>
        {suggestions.map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </>
  );
}
