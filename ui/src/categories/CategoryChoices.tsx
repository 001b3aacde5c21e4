import type { ComponentProps } from "react";
import { ShowMoreList } from "../kit/states";
import { pluralize } from "../lib/text";
import type { CategoryEntry } from "./directory";

interface Props {
  entries: CategoryEntry[];
  input: (entry: CategoryEntry) => ComponentProps<"input">;
}

/** Categories to choose among, each with its radio button or checkbox. */
export function CategoryChoices({ entries, input }: Props) {
  if (entries.length === 0) return <p className="muted more">No category matches.</p>;
  return (
    <ShowMoreList items={entries} size={100}>
      {(shown) =>
        shown.map((entry) => (
          <label key={entry.id} title={entry.name}>
            <input value={entry.id} {...input(entry)} />
            <span className="grow clip">{entry.label}</span>
            <small>{pluralize(entry.size, "product")}</small>
          </label>
        ))
      }
    </ShowMoreList>
  );
}
