import { useId, useRef, type MouseEvent } from "react";

const GAP = 6;

/** Connects a button to a native popover, which opens below or above it, also over a dialog. */
export function usePopover() {
  const id = useId();
  const ref = useRef<HTMLDivElement>(null);

  function position({ currentTarget }: MouseEvent) {
    if (!ref.current) return;
    const { top, bottom, right } = currentTarget.getBoundingClientRect();
    const width = parseFloat(getComputedStyle(ref.current).minWidth);
    const [above, below] = [innerHeight - top + GAP, bottom + GAP];
    const side = innerWidth - Math.max(right, width + GAP);
    ref.current.style.inset =
      top > innerHeight / 2 ? `auto ${side}px ${above}px auto` : `${below}px ${side}px auto auto`;
  }

  return {
    triggerProps: { popoverTarget: id, onClick: position },
    popoverProps: { id, ref, popover: "auto" as const },
    hide: () => ref.current?.hidePopover(),
  };
}
