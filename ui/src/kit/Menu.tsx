import { Ellipsis, type LucideIcon } from "lucide-react";
import type { KeyboardEvent } from "react";
import { Button, IconButton } from "./Button";
import { Shortcut } from "./Shortcut";
import { usePopover } from "./usePopover";

/** Something that a person can do, from a button, a menu or a key. */
export interface Command {
  label: string;
  icon: LucideIcon;
  /** The keyboard shortcuts, of which the first is displayed. */
  keys?: string[];
  disabled?: boolean;
  /** Whether it runs again while its key is held down. */
  repeats?: boolean;
  run: () => void;
}

export function Menu({ label, commands }: { label: string; commands: Command[] }) {
  const { triggerProps, popoverProps, hide } = usePopover();

  function moveFocus(event: KeyboardEvent) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const items = [...event.currentTarget.querySelectorAll<HTMLElement>("button:enabled")];
    items.at((items.indexOf(event.target as HTMLElement) + by) % items.length)?.focus();
  }

  return (
    <>
      <IconButton icon={Ellipsis} label={label} aria-haspopup="menu" {...triggerProps} />
      <div
        {...popoverProps}
        className="menu"
        role="menu"
        aria-label={label}
        onKeyDown={moveFocus}
        onToggle={({ newState, currentTarget }) => {
          if (newState === "open") currentTarget.querySelector<HTMLElement>(":enabled")?.focus();
        }}
      >
        {commands.map(({ label, icon, keys, disabled, run }) => (
          <Button
            key={label}
            role="menuitem"
            tone="quiet"
            {...{ icon, disabled }}
            onClick={() => {
              hide();
              run();
            }}
          >
            {label}
            {keys?.[0] && <Shortcut keys={keys[0]} decorative />}
          </Button>
        ))}
      </div>
    </>
  );
}
