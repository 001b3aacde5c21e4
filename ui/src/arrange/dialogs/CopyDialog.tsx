import { useState } from "react";
import { CategoryChoices } from "../../categories/CategoryChoices";
import { useCategories } from "../../categories/queries";
import { SearchBox } from "../../kit/fields";
import { FormDialog } from "../../kit/Form";
import { QueryLoader } from "../../kit/states";
import type { EditDialogProps } from "./props";
import { useRecipeOffer } from "./useRecipeOffer";

export function CopyDialog({ source, submit, onClose }: EditDialogProps) {
  const [text, setText] = useState("");
  const [ticked, setFrom] = useState("");
  const categories = useCategories(text);
  // A choice that the search hides does not count.
  const from = categories.data?.some(({ id }) => id === ticked) ? ticked : "";
  const { offer, accept } = useRecipeOffer(source);
  return (
    <FormDialog
      title="Copy another category's order"
      action="Copy order"
      disabled={!from}
      onSubmit={() => submit([{ op: "copy", from }]).then(accept)}
      onClose={onClose}
    >
      <p className="muted">
        The products that both have come first, in the other's order. Pins and held products stay
        where they are.
      </p>
      <SearchBox label="Find a category" value={text} onText={setText} />
      <div className="choices" role="radiogroup" aria-label="Category">
        <QueryLoader query={categories}>
          {(entries) => (
            <CategoryChoices
              entries={entries.filter(({ id }) => id !== source.category)}
              input={({ id }) => ({
                type: "radio",
                name: "from",
                checked: id === from,
                onChange: () => setFrom(id),
              })}
            />
          )}
        </QueryLoader>
      </div>
      {offer}
    </FormDialog>
  );
}
