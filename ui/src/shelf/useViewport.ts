import { useEffect, useLayoutEffect, useState } from "react";
import { measure, type Layout } from "./geometry";

const MARGIN = 12;
const SELECTION_BAR = 72;

/** Follows the size and the scrolling of a shelf's element. */
export function useViewport(layout: Layout, total: number) {
  const [element, attach] = useState<HTMLElement | null>(null);
  const [view, setView] = useState({ width: 0, height: 0, scrollTop: 0 });
  const geometry = measure(layout, total, view);
  const { scale } = geometry;

  useLayoutEffect(() => {
    if (!element) return;
    const read = () => {
      const { clientWidth: width, clientHeight: height, scrollTop } = element;
      setView({ width, height, scrollTop });
    };
    const observer = new ResizeObserver(read);
    observer.observe(element);
    element.addEventListener("scroll", read);
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", read);
    };
  }, [element]);

  // When scrolling is scaled, slow the wheel, or one notch would skip whole screens.
  useEffect(() => {
    if (!element || scale === 1) return;
    const onWheel = (event: WheelEvent) => {
      if (event.ctrlKey) return;
      event.preventDefault();
      element.scrollBy(0, Math.sign(event.deltaY) * Math.ceil(Math.abs(event.deltaY) / scale));
    };
    element.addEventListener("wheel", onWheel, { passive: false });
    return () => element.removeEventListener("wheel", onWheel);
  }, [element, scale]);

  const top = view.scrollTop * scale;
  return {
    element,
    attach,
    geometry,
    isMeasured: element !== null && view.width > 0,
    ...geometry.visibleRange(top),

    cardStyle(index: number) {
      const { x, y } = geometry.corner(index);
      const translate = `${x}px ${Math.round(y - top + view.scrollTop)}px`;
      return { translate, width: geometry.width, height: geometry.height };
    },

    /** Returns the card nearest to a window point, or undefined outside the shelf. */
    hitTest: ({ x, y }: { x: number; y: number }) => {
      const box = element?.getBoundingClientRect();
      if (!box || x < box.left || x > box.right || y < box.top || y > box.bottom) return undefined;
      return geometry.nearest(x - box.left, top + y - box.top);
    },

    /** Scrolls the minimum distance that makes a card visible. */
    scrollIntoView(index: number) {
      if (!element) return;
      const { y } = geometry.corner(index);
      const lowest = y + geometry.height + SELECTION_BAR - view.height;
      const wanted = Math.min(Math.max(element.scrollTop * scale, lowest), y - MARGIN);
      element.scrollTo(0, wanted / scale);
    },
  };
}
