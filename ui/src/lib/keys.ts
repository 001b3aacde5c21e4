const isMac = /Mac|iPad/.test(navigator.userAgent);

/** A key press as shortcuts are written, such as `t` or `Mod+Shift+z`. */
export function shortcutOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent) {
  const isLetter = /^[a-z]$/i.test(key);
  const modifiers = [
    (ctrlKey || metaKey) && "Mod",
    altKey && "Alt",
    shiftKey && isLetter && "Shift",
  ];
  return [...modifiers.filter(Boolean), isLetter ? key.toLowerCase() : key].join("+");
}

/** A shortcut as it is printed on this computer's keys. */
export const keyLabels = (keys: string) =>
  keys
    .replace("Mod", isMac ? "⌘" : "Ctrl")
    .replace("Alt", isMac ? "⌥" : "Alt")
    .split("+")
    .map((key) => (key.length === 1 ? key.toUpperCase() : key));
