const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** Buffers key presses, so that they can be replayed once their target has loaded. */
export function bufferKeys(onEscape: () => void) {
  const buffered: KeyboardEvent[] = [];
  const listener = new AbortController();
  let isReplaying = false;

  function onKeyDown(event: KeyboardEvent) {
    // Let the browser's own shortcuts through.
    if (!event.isTrusted || event.ctrlKey || event.metaKey || /^F\d/.test(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape" && !isReplaying) onEscape();
    else buffered.push(event);
  }
  addEventListener("keydown", onKeyDown, { capture: true, signal: listener.signal });

  return {
    async replay() {
      isReplaying = true;
      for (await nextTask(); buffered.length > 0; await nextTask()) replayKey(buffered.shift()!);
      listener.abort();
    },
    /** Drops the buffered keys, unless they are being replayed. */
    discard() {
      if (!isReplaying) listener.abort();
    },
  };
}

/** A synthetic event runs handlers but does not type or submit, so this does both by hand. */
function replayKey(event: KeyboardEvent) {
  const target = document.activeElement;
  const isUnhandled = target?.dispatchEvent(new KeyboardEvent("keydown", event));
  if (!isUnhandled || !(target instanceof HTMLInputElement)) return;
  if (event.key === "Enter") target.form?.requestSubmit();
  else if (event.key === "Backspace") document.execCommand("delete");
  else if (event.key.length === 1) document.execCommand("insertText", false, event.key);
}
