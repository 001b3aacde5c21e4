import { useEffect, useEffectEvent, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { filterKeyOf } from "../shelf/source";
import type { Shelf } from "../shelf/useShelf";
import { bufferKeys } from "./bufferKeys";
import type { Selection } from "./useSelection";
import type { View } from "./useView";

/** Jumps to a search's first match, and keeps it in view when the search is cleared. */
export function useFind(view: View, shelf: Shelf, selection: Selection) {
  const id = useId();
  const focus = () => document.getElementById(id)?.focus();
  const { total, query, viewport, source } = shelf;
  const isCurrent = !view.isTyping && !query.isPending && !query.isPlaceholderData;
  const isReady = isCurrent && (total === 0 || query.isError || viewport.isMeasured);

  // Enter and later keys may be pressed before the results arrive, so they are buffered.
  const [keyBuffer, setKeyBuffer] = useState<ReturnType<typeof bufferKeys>>();
  const selectFirstMatch = useEffectEvent(() => {
    setKeyBuffer(undefined);
    if (total === 0 || query.isError) return;
    // Start the replay now: the next render would discard the buffer and let new keys overtake.
    void keyBuffer?.replay();
    flushSync(() => selection.select(0));
    viewport.element?.focus();
  });
  useEffect(() => {
    if (!keyBuffer) return;
    const timer = isReady ? setTimeout(selectFirstMatch) : undefined;
    return () => clearTimeout(timer);
  }, [keyBuffer, isReady]);
  useEffect(() => () => keyBuffer?.discard(), [keyBuffer]);

  const matchPosition = useRef<number>(undefined);
  const keepMatchInView = useEffectEvent(() => {
    if (filterKeyOf(source)) matchPosition.current = selection.items[0]?.position;
    else if (matchPosition.current && isReady) {
      if (!source.served) viewport.scrollIntoView(matchPosition.current - 1);
      matchPosition.current = undefined;
    }
  });
  useEffect(() => keepMatchInView());

  return { id, focus, goToMatch: () => setKeyBuffer(bufferKeys(() => setKeyBuffer(undefined))) };
}
