import { X } from "lucide-react";
import { Button, IconButton } from "../kit/Button";
import { Menu, type Command } from "../kit/Menu";
import { keyLabels } from "../lib/keys";
import { formatNumber } from "../lib/text";
import type { EditCommands } from "./commands";
import type { Selection } from "./useSelection";

interface Props {
  selection: Selection;
  edits: EditCommands | null;
  details: Command;
}

export function SelectionBar({ selection, edits, details }: Props) {
  const { items, filteredOut } = selection;
  if (items.length === 0) return null;
  const { top, bottom, move, swap, pin, hide, release } = edits ?? {};
  const shown: (Command | undefined)[] = [top, bottom, move, swap, pin, hide, release, details];
  return (
    <div className="selection-bar" role="group" aria-label="Selection">
      <IconButton icon={X} label="Clear the selection" onClick={selection.clear} />
      <strong>
        {formatNumber(items.length)} selected
        <small className="clip">
          {filteredOut.length > 0
            ? `${formatNumber(filteredOut.length)} out of sight`
            : items.length === 1 && items[0]?.name}
        </small>
      </strong>
      {shown.map(
        (command, slot) =>
          command &&
          !command.disabled && (
            <Button
              key={slot}
              tone="quiet"
              icon={command.icon}
              title={command.keys?.[0] && `Shortcut: ${keyLabels(command.keys[0]).join(" ")}`}
              onClick={command.run}
            >
              {command.label}
            </Button>
          ),
      )}
      {edits && (
        <Menu
          label="More for the selection"
          commands={[edits.hold, edits.holdUntil, edits.hideUntil, edits.remove]}
        />
      )}
    </div>
  );
}
