import { useState } from "react";
import { useCategories } from "../../categories/queries";
import { SearchBox } from "../../kit/fields";
import { FormDialog } from "../../kit/Form";
import { Listed } from "../../kit/states";
import { count } from "../../lib/text";
import type { EditDialogProps } from "./props";

export function CopyDialog({ source, submit, onClose }: EditDialogProps) {
  const [text, setText] = useState("");
  const categories = useCategories(text);
  return (
    <FormDialog
      title="Copy another category's order"
      action="Copy order"
      onSubmit={(entered) => submit([{ op: "copy", from: entered("from") }])}
      onClose={onClose}
    >
      <p className="muted">The products that both have come first, in the other's order.</p>
      <SearchBox label="Find a category" value={text} onText={setText} />
      <div className="choices" role="radiogroup" aria-label="Category">
        <Listed list={categories} empty={<p className="muted more">No category matches.</p>}>
          {(items) =>
            items
              .filter(({ id }) => id !== source.category)
              .map(({ id, name, size }) => (
                <label key={id}>
                  <input type="radio" name="from" value={id} required />
                  <span className="grow clip">{name}</span>
                  <small>{count(size, "product")}</small>
                </label>
              ))
          }
        </Listed>
      </div>
    </FormDialog>
  );
}
