import { Ellipsis, type LucideIcon } from "lucide-react";
import { useId, useRef, type KeyboardEvent, type MouseEvent } from "react";
import { Button, IconButton } from "./Button";
import { Shortcut } from "./Shortcut";

/** Something that a person can do, from a button, a menu or a key. */
export interface Command {
  label: string;
  icon: LucideIcon;
  /** The keyboard shortcuts, of which the first is displayed. */
  keys?: string[];
  disabled?: boolean;
  run: () => void;
}

export function Menu({ label, commands }: { label: string; commands: Command[] }) {
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);

  function positionMenu({ currentTarget }: MouseEvent) {
    const { top, bottom, right } = currentTarget.getBoundingClientRect();
    const [above, below, side] = [innerHeight - top + 6, bottom + 6, innerWidth - right];
    menu.current?.style.setProperty(
      "inset",
      top > innerHeight / 2 ? `auto ${side}px ${above}px auto` : `${below}px ${side}px auto auto`,
    );
  }

  function moveFocus(event: KeyboardEvent) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const items = [...event.currentTarget.querySelectorAll<HTMLElement>("button:enabled")];
    items.at((items.indexOf(event.target as HTMLElement) + by) % items.length)?.focus();
  }

  return (
    <>
      <IconButton
        icon={Ellipsis}
        label={label}
        aria-haspopup="menu"
        popoverTarget={id}
        onClick={positionMenu}
      />
      <div
        ref={menu}
        id={id}
        className="menu"
        popover="auto"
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
              menu.current?.hidePopover();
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
