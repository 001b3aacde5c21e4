import { useState } from "react";
import type { Category } from "../api/types";
import { useCategory, useCategoryLabels } from "../categories/queries";
import {
  BLANK,
  parseCondition,
  isBlank,
  toStableJson,
  type Condition,
} from "../conditions/condition";
import { ConditionBuilder } from "../conditions/ConditionBuilder";
import { Matches } from "../conditions/Matches";
import { describeCondition } from "../conditions/describe";
import { FormDialog, KEEP_OPEN } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { useFormEdits } from "../kit/useFormEdits";
import { ConfirmMembersDialog } from "./ConfirmMembersDialog";
import { saveSettings } from "./save";

export function MembersDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const category = useCategory(id).data;
  return category && <Members {...{ category, onClose }} />;
}

function Members({ category, onClose }: { category: Category; onClose: () => void }) {
  const labelOf = useCategoryLabels();
  const theirs = (category.members as Condition | null) ?? BLANK;
  const { changed, isDirty, text } = useFormEdits({ rule: toStableJson(theirs) });
  const { value, onChange, warning } = text("rule", {
    [toStableJson(theirs)]: isBlank(theirs) ? "no rule" : describeCondition(theirs, labelOf),
  });
  const rule = parseCondition(value);
  const [isAsking, setAsking] = useState(false);

  async function save(cancelled: AbortSignal) {
    if (changed.rule)
      await saveSettings(category.id, { members: isBlank(rule) ? null : rule }, { cancelled });
    announce(`${category.name} gets its products by ${isBlank(rule) ? "hand" : "rule"}`);
  }

  function askOrSave(_: unknown, cancelled: AbortSignal) {
    // Without a rule, no product leaves or joins.
    if (!changed.rule || isBlank(rule)) return save(cancelled);
    setAsking(true);
    return KEEP_OPEN;
  }

  return (
    <>
      <FormDialog
        title={`Members of ${labelOf(category.id)}`}
        shape="wide"
        action="Save"
        isDirty={isDirty}
        onSubmit={askOrSave}
        onClose={onClose}
      >
        <p className="muted">
          Products that match join by themselves, and leave when they stop matching. What you add or
          remove by hand stays so. With no test, all its products stay and none joins.
        </p>
        <ConditionBuilder
          label="Members"
          value={rule}
          onChange={(next) => onChange({ target: { value: toStableJson(next) } })}
        />
        {warning && (
          <p className="callout amber" role="alert">
            {warning}
          </p>
        )}
        <Matches condition={rule} />
      </FormDialog>
      {isAsking && (
        <ConfirmMembersDialog
          {...{ category, rule }}
          onConfirm={(cancelled) => save(cancelled).then(onClose)}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
