import { useState } from "react";
import type { Op } from "../../api/types";
import { Input, Select } from "../../kit/fields";
import { FormDialog, type Entered } from "../../kit/Form";
import type { EditDialogProps } from "./props";

const KEYS = { price: "Price", name: "Name", newest: "Newest first", attribute: "An attribute" };

export function SortDialog({ submit, onClose }: EditDialogProps) {
  const [key, setKey] = useState("price");

  function sort(entered: Entered): Op {
    if (key === "newest") return { op: "sort", by: key };
    const by = key === "attribute" ? entered("attribute").trim() : key;
    return { op: "sort", by, order: entered("order") as "asc" | "desc" };
  }

  return (
    <FormDialog
      title="Sort the category"
      action="Sort"
      onSubmit={(entered) => submit([sort(entered)])}
      onClose={onClose}
    >
      <p className="muted">
        This arranges every product once. Ties keep their order, and pins stay.
      </p>
      <div className="pair">
        <Select label="By" options={KEYS} value={key} onChange={(e) => setKey(e.target.value)} />
        {key !== "newest" && (
          <Select label="Order" name="order" options={{ asc: "Ascending", desc: "Descending" }} />
        )}
      </div>
      {key === "attribute" && (
        <Input label="Attribute" name="attribute" placeholder="brand" required />
      )}
    </FormDialog>
  );
}
