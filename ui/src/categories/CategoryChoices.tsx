import type { ComponentProps } from "react";
import { Portioned } from "../kit/states";
import { count } from "../lib/text";
import type { Entry } from "./directory";

interface Props {
  entries: Entry[];
  input: (entry: Entry) => ComponentProps<"input">;
}

/** Categories to choose among, each with its radio button or checkbox. */
export function CategoryChoices({ entries, input }: Props) {
  if (entries.length === 0) return <p className="muted more">No category matches.</p>;
  return (
    <Portioned items={entries} size={100}>
      {(shown) =>
        shown.map((entry) => (
          <label key={entry.id} title={entry.name}>
            <input value={entry.id} {...input(entry)} />
            <span className="grow clip">{entry.label}</span>
            <small>{count(entry.size, "product")}</small>
          </label>
        ))
      }
    </Portioned>
  );
}
