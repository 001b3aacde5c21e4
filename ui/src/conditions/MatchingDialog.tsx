import { useState } from "react";
import type { Op } from "../api/types";
import { stopIfCancelled } from "../api/writes";
import type { EditDialogProps } from "../arrange/dialogs/props";
import { useCategory } from "../categories/queries";
import { Input, Select } from "../kit/fields";
import { FormDialog, type GetField } from "../kit/Form";
import { parseCondition, isBlank, toStableJson } from "./condition";
import { shopifyHideNote } from "../shopify/labels";
import { isDrafting } from "../shelf/source";
import { ConditionBuilder } from "./ConditionBuilder";
import { hideMatches } from "./hideMatches";
import { Matches } from "./Matches";

const PLACING = {
  top: "Move them to the top",
  bottom: "Move them to the bottom",
  position: "Move them to a position",
  hide: "Hide them",
  show: "Unhide them",
};
const ACTIONS = {
  ...PLACING,
  add: "Add them from the catalog",
  remove: "Remove them from the category",
};

/** Applies one operation to every match of a condition, starting from the shelf's filter. */
export function MatchingDialog({ source, submit, onClose }: EditDialogProps) {
  const { category, plan } = source;
  const [where, setWhere] = useState(() => parseCondition(source.where));
  const [action, setAction] = useState<keyof typeof ACTIONS>("top");
  const { data } = useCategory(category);
  const isCollection = data?.collection;
  const hideNote = action === "hide" && shopifyHideNote(data, "them");

  function operation(getField: GetField): Op {
    if (action === "top" || action === "bottom") return { op: "move", where, to: action };
    if (action !== "position") return { op: action, where };
    return { op: "move", where, to: { position: Number(getField("position")) } };
  }

  async function apply(getField: GetField, cancelled: AbortSignal) {
    if (action !== "hide" || isDrafting(source)) return submit([operation(getField)]);
    const ops = await hideMatches(category, where);
    stopIfCancelled(cancelled);
    if (ops.length === 0) throw new Error("All that match are hidden already");
    return submit(ops);
  }

  return (
    <FormDialog
      title="All that match"
      shape="wide"
      action={plan ? "Add the step" : "Apply"}
      disabled={isBlank(where)}
      isDirty={toStableJson(where) !== toStableJson(parseCondition(source.where))}
      onSubmit={apply}
      onClose={onClose}
    >
      <ConditionBuilder label="Products" value={where} onChange={setWhere} />
      <Matches condition={where} source={action === "add" ? undefined : { category, plan }} />
      <div className="pair">
        <Select
          label="What to do"
          options={isCollection ? PLACING : ACTIONS}
          value={action}
          onChange={({ target }) => setAction(target.value as typeof action)}
        />
        {action === "position" && (
          <Input label="Position" name="position" type="number" min={1} max={2_000_000} required />
        )}
      </div>
      {action === "hide" && isDrafting(source) && (
        <p className="muted">Any that are hidden until a time lose that end.</p>
      )}
      {hideNote && <p className="callout amber">{hideNote}.</p>}
      {plan && (
        <p className="muted">
          The step takes whatever matches when the campaign starts, in each of its categories.
        </p>
      )}
    </FormDialog>
  );
}
