import { Dialog } from "../../kit/Dialog";
import { Shortcut } from "../../kit/Shortcut";
import type { Command } from "../../kit/Menu";

const SELECTION_SHORTCUTS = [
  { label: "Select the next product", keys: ["Arrows"] },
  { label: "Extend the selection", keys: ["Shift+Arrows"] },
  { label: "Go on without selecting", keys: ["Mod+Arrows"] },
  { label: "Select or unselect", keys: ["Space"] },
];
const MOVE_SHORTCUTS = [{ label: "Move the selection", keys: ["Alt+Arrows"] }];

interface Props {
  commands: Command[];
  isEditable: boolean;
  onClose: () => void;
}

export function ShortcutsDialog({ commands, isEditable, onClose }: Props) {
  return (
    <Dialog title="Keyboard shortcuts" shape="wide" onClose={onClose}>
      <ul className="shortcuts">
        {[...SELECTION_SHORTCUTS, ...(isEditable ? MOVE_SHORTCUTS : []), ...commands].map(
          ({ label, keys }) => (
            <li key={label}>
              {label.replace("…", "")} <Shortcut keys={keys?.[0] ?? ""} />
            </li>
          ),
        )}
      </ul>
    </Dialog>
  );
}
