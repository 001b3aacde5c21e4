import { ListChecks } from "lucide-react";
import { useCategoryLabels } from "../categories/queries";
import { Button } from "../kit/Button";
import type { Command } from "../kit/Menu";
import { capitalize } from "../lib/text";
import { BLANK, isBlank, type Condition } from "./condition";
import { ConditionBuilder } from "./ConditionBuilder";
import { describeCondition } from "./describe";

interface Props {
  condition: Condition;
  onChange: (condition: Condition) => void;
  /** Missing while there are no matches to select. */
  onSelect?: () => void;
  /** The command that acts on every match, including those that are not loaded. */
  matching?: Command;
}

export function FilterBar({ condition, onChange, onSelect, matching }: Props) {
  const category = useCategoryLabels();
  return (
    <div className="filter-bar">
      <ConditionBuilder label="Filter" value={condition} onChange={onChange} />
      {!isBlank(condition) && (
        <div className="row">
          <small className="grow">{capitalize(describeCondition(condition, category))}</small>
          <Button icon={ListChecks} disabled={!onSelect} onClick={onSelect}>
            Select the matches
          </Button>
          {matching && (
            <Button icon={matching.icon} disabled={matching.disabled} onClick={matching.run}>
              All that match…
            </Button>
          )}
          <Button tone="quiet" onClick={() => onChange(BLANK)}>
            Clear
          </Button>
        </div>
      )}
    </div>
  );
}
