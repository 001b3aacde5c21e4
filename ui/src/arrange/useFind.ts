import { useEffect, useEffectEvent, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { narrowingOf } from "../shelf/source";
import type { Shelf } from "../shelf/useShelf";
import { holdKeys } from "./holdKeys";
import type { Selection } from "./useSelection";
import type { View } from "./useView";

/** The way from the search box to its first match, and back to the whole order. */
export function useFind(view: View, shelf: Shelf, selection: Selection) {
  const id = useId();
  const focus = () => document.getElementById(id)?.focus();
  const { total, query, viewport, source } = shelf;
  const isCurrent = !view.isTyping && !query.isPending && !query.isPlaceholderData;
  const isReady = isCurrent && (total === 0 || query.isError || viewport.isMeasured);

  // Enter, and the keys after it, may be pressed before the matches have come.
  const [held, setHeld] = useState<ReturnType<typeof holdKeys>>();
  const arrive = useEffectEvent(() => {
    setHeld(undefined);
    if (total === 0 || query.isError) return;
    // Before the next render drops them, which would let a new key press overtake the held ones.
    void held?.replay();
    flushSync(() => selection.select(0));
    viewport.element?.focus();
  });
  useEffect(() => {
    if (!held) return;
    const timer = isReady ? setTimeout(arrive) : undefined;
    return () => clearTimeout(timer);
  }, [held, isReady]);
  useEffect(() => () => held?.drop(), [held]);

  const found = useRef<number>(undefined);
  const follow = useEffectEvent(() => {
    if (narrowingOf(source)) found.current = selection.items[0]?.position;
    else if (found.current && isReady) {
      if (!source.served) viewport.reveal(found.current - 1);
      found.current = undefined;
    }
  });
  useEffect(() => follow());

  return { id, focus, goToMatch: () => setHeld(holdKeys(() => setHeld(undefined))) };
}
