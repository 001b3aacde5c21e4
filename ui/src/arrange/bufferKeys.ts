const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** Keeps key presses from the page, to replay them once what they are meant for is there. */
export function bufferKeys(onEscape: () => void) {
  const buffered: KeyboardEvent[] = [];
  const listener = new AbortController();
  let isReplaying = false;

  function onKeyDown(event: KeyboardEvent) {
    // The browser's own shortcuts stay the browser's.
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
    /** Forgets them, unless they are being replayed. */
    discard() {
      if (!isReplaying) listener.abort();
    },
  };
}

/** A made-up event runs the page's handlers, but types nothing and submits no form. */
function replayKey(event: KeyboardEvent) {
  const target = document.activeElement;
  const isUnhandled = target?.dispatchEvent(new KeyboardEvent("keydown", event));
  if (!isUnhandled || !(target instanceof HTMLInputElement)) return;
  if (event.key === "Enter") target.form?.requestSubmit();
  else if (event.key === "Backspace") document.execCommand("delete");
  else if (event.key.length === 1) document.execCommand("insertText", false, event.key);
}
