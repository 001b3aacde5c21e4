import { useState } from "react";
import type { Options } from "./fields";

type FieldValue = string | boolean;
type KeysOfType<Values, Kind> = {
  [Name in keyof Values]: Values[Name] extends Kind ? Name : never;
};

/**
 * Tracks form state for a record that others may change meanwhile. A field follows `current` until
 * the user edits it, and only edited fields are in `changed`.
 */
export function useFormEdits<Values extends Record<string, FieldValue>>(current: Values) {
  type Name = keyof Values;
  const [edits, setEdits] = useState<Partial<Record<Name, { from: FieldValue; to: FieldValue }>>>(
    {},
  );
  const valueOf = (name: Name) => edits[name]?.to ?? current[name];
  const set = (name: Name, to: FieldValue) =>
    setEdits((all) => ({ ...all, [name]: { from: all[name]?.from ?? current[name], to } }));

  function conflictWarning(name: Name, shown: string) {
    const edit = edits[name];
    if (!edit || current[name] === edit.from || current[name] === edit.to) return undefined;
    return (
      <>
        Someone else has just changed this to {shown ? `“${shown}”` : "nothing"}. Saving replaces
        that.{" "}
        <button
          type="button"
          className="link"
          onClick={() => setEdits({ ...edits, [name]: undefined })}
        >
          Keep theirs
        </button>
      </>
    );
  }

  const entries = Object.keys(current).map((name) => [name, valueOf(name)] as const);
  const changed = entries.filter(([name, value]) => value !== current[name]);
  return {
    values: Object.fromEntries(entries) as Values,
    changed: Object.fromEntries(changed) as Partial<Values>,
    isDirty: changed.length > 0,

    /** Returns props for an input or a select. `labels` name values in the conflict warning. */
    text(name: KeysOfType<Values, string>[Name], labels: Options = {}) {
      const theirs = current[name] as string;
      return {
        value: valueOf(name) as string,
        onChange: ({ target }: { target: { value: string } }) => set(name, target.value),
        warning: conflictWarning(name, labels[theirs] ?? theirs),
      };
    },

    /** Returns props for a checkbox. Two edits to a boolean cannot conflict. */
    flag: (name: KeysOfType<Values, boolean>[Name]) => ({
      checked: valueOf(name) as boolean,
      onChange: ({ target }: { target: { checked: boolean } }) => set(name, target.checked),
    }),
  };
}
