import { useState } from "react";
import type { Op } from "../../api/types";
import { Select, TextArea } from "../../kit/fields";
import { FormDialog } from "../../kit/Form";
import { count } from "../../lib/text";
import type { EditDialogProps } from "./props";

const USES = {
  top: "Move to the top, in this order",
  bottom: "Move to the bottom, in this order",
  add: "Add from the catalog",
  hide: "Hide",
  remove: "Remove from the category",
};

function toOp(use: keyof typeof USES, products: string[]): Op {
  return use === "top" || use === "bottom"
    ? { op: "move", products, to: use }
    : { op: use, products };
}

/** An id may hold a comma, so commas separate only in a list of one line. */
function split(text: string) {
  const ids = text.split(/[\n\t]/.test(text) ? /[\n\t]/ : ",").map((id) => id.trim());
  return [...new Set(ids.filter(Boolean))];
}

export function PasteDialog({ submit, onClose }: EditDialogProps) {
  const [text, setText] = useState("");
  const products = split(text);
  return (
    <FormDialog
      title="Paste a list of SKUs"
      action={products.length > 0 ? `Apply to ${count(products.length, "product")}` : "Apply"}
      disabled={products.length === 0}
      onSubmit={(entered) => submit([toOp(entered("use") as keyof typeof USES, products)])}
      onClose={onClose}
    >
      <TextArea
        label="SKUs"
        hint="One to a line, as copied from a spreadsheet, or on one line with commas."
        rows={8}
        spellCheck={false}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <Select label="What to do" name="use" options={USES} />
    </FormDialog>
  );
}
