import { useEffect, useEffectEvent } from "react";
import type { Command } from "../kit/Menu";
import { shortcutOf } from "../lib/keys";

/** Runs commands by their keys, unless the person is typing or in a dialog or menu. */
export function useShortcuts(commands: Command[]) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if ((event.target as Element).closest("input, textarea, select, .date-field, .tags")) return;
    if (document.querySelector("dialog[open], :popover-open")) return;
    const command = commands.find(({ keys }) => keys?.includes(shortcutOf(event)));
    if (!command || command.disabled) return;
    event.preventDefault();
    if (!event.repeat || command.repeats) command.run();
  });

  useEffect(() => {
    const listeners = new AbortController();
    addEventListener("keydown", (event) => onKeyDown(event), listeners);
    return () => listeners.abort();
  }, []);
}
