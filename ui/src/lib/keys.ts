const isMac = /Mac|iPad/.test(navigator.userAgent);

/** Formats a key press as a shortcut, such as `t` or `Mod+Shift+z`. */
export function shortcutOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent) {
  const isLetter = /^[a-z]$/i.test(key);
  const modifiers = [
    (ctrlKey || metaKey) && "Mod",
    altKey && "Alt",
    shiftKey && isLetter && "Shift",
  ];
  return [...modifiers.filter(Boolean), isLetter ? key.toLowerCase() : key].join("+");
}

/** Returns the labels of a shortcut's keys on this platform. */
export const keyLabels = (keys: string) =>
  keys
    .replace("Mod", isMac ? "⌘" : "Ctrl")
    .replace("Alt", isMac ? "⌥" : "Alt")
    .split("+")
    .map((key) => (key.length === 1 ? key.toUpperCase() : key));
