/**
 * Conditions on products, as used by filters, recipes and membership rules.
 *
 * `condition.ts` defines the JSON that the API takes, and `fields.ts` the fields that can be
 * tested. `ConditionBuilder` converts a condition to a draft (`draft.ts`), edits each test in a
 * `TestRow`, and reports the complete rows back as a condition. `describe.ts` puts a condition into
 * words, and `Matches` previews its products. `FilterBar` and `MatchingDialog` bring the builder
 * into the order editor.
 */
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { useCategoryLabels } from "../categories/queries";
import { Button, IconButton } from "../kit/Button";
import { SALES } from "../leaders/queries";
import { capitalize } from "../lib/text";
import { InlineSelect } from "./InlineSelect";
import { toStableJson, type Condition, type Field } from "./condition";
import {
  CATEGORY,
  newGroup,
  newRow,
  toCondition,
  toDraft,
  type DraftGroup,
  type DraftNode,
} from "./draft";
import { useFacets } from "./queries";
import { TestRow } from "./TestRow";
import { describeCondition } from "./describe";
import "./conditions.css";

const MATCHES = {
  all: "All of these",
  any: "Any of these",
  "not any": "None of these",
  "not all": "Not all of these",
};
const MAX_GROUP_DEPTH = 2;

interface Props {
  label: string;
  value: Condition;
  /** Receives only the complete rows, or a blank condition if there are none. */
  onChange: (condition: Condition) => void;
  /** Offers one button to add a test, in place of one for each common field. */
  isCompact?: boolean;
}

export function ConditionBuilder({ label, value, onChange, isCompact = false }: Props) {
  const [draft, setDraft] = useState(() => toDraft(value));
  const [lastValue, setLastValue] = useState(toStableJson(value));
  if (lastValue !== toStableJson(value)) {
    setLastValue(toStableJson(value));
    if (toStableJson(toCondition(draft)) !== toStableJson(value)) setDraft(toDraft(value));
  }

  function change(next: DraftGroup) {
    setDraft(next);
    if (toStableJson(toCondition(next)) !== lastValue) onChange(toCondition(next));
  }

  return (
    <div className="condition" role="group" aria-label={label}>
      <GroupEditor group={draft} depth={0} isCompact={isCompact} onChange={change} />
    </div>
  );
}

interface GroupEditorProps {
  group: DraftGroup;
  depth: number;
  isCompact: boolean;
  onChange: (group: DraftGroup) => void;
}

function GroupEditor({ group, depth, isCompact, onChange }: GroupEditorProps) {
  const { match, parts } = group;
  const [added, setAdded] = useState<number>();
  const category = useCategoryLabels();
  const size = useFacets().find(({ field }) => /^options\..*size/i.test(field))?.field;
  const common: Record<string, Field> = {
    Tag: "tags",
    Brand: "brand",
    Price: "price",
    Stock: "in_stock",
    Size: size ?? "options.Size",
    Sales: { metric: SALES, days: 30 },
    Category: CATEGORY,
    Other: "name",
  };

  const replace = (nth: number, ...next: DraftNode[]) =>
    onChange({ ...group, parts: parts.toSpliced(nth, 1, ...next) });
  function add(part: DraftNode) {
    setAdded(part.key);
    replace(parts.length, part);
  }

  return (
    <>
      {(parts.length > 1 || depth > 0 || match.startsWith("not")) && (
        <InlineSelect
          label="Match"
          options={MATCHES}
          value={match}
          onChange={(next) => onChange({ ...group, match: next })}
        />
      )}
      {parts.map((part, nth) => (
        <div key={part.key} className="part">
          {"match" in part ? (
            <div className="condition" role="group" aria-label="Group">
              <GroupEditor
                group={part}
                depth={depth + 1}
                isCompact
                onChange={(to) => replace(nth, to)}
              />
            </div>
          ) : (
            <div className="phrase">
              {"fixed" in part ? (
                capitalize(describeCondition(part.fixed, category))
              ) : (
                <TestRow
                  row={part}
                  isNew={part.key === added}
                  onChange={(to) => replace(nth, to)}
                />
              )}
            </div>
          )}
          <IconButton
            icon={X}
            label={"match" in part ? "Remove this group" : "Remove this test"}
            onClick={() => replace(nth)}
          />
        </div>
      ))}
      <div className="additions">
        {Object.entries(isCompact ? { Test: "tags" } : common).map(([name, field]) => (
          <Button
            key={name}
            tone="quiet"
            icon={Plus}
            aria-label={isCompact ? "Add a test" : `Add a test: ${name}`}
            onClick={() => add(newRow(field))}
          >
            {name}
          </Button>
        ))}
        {parts.length > 0 && depth < MAX_GROUP_DEPTH && (
          <Button
            tone="quiet"
            icon={Plus}
            aria-label="Add a group"
            onClick={() => add(newGroup(match === "any" ? "all" : "any", [newRow("tags")]))}
          >
            Group
          </Button>
        )}
      </div>
    </>
  );
}
