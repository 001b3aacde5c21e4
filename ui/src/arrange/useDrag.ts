import { useEffect, useEffectEvent, useState, type PointerEvent as ReactPointerEvent } from "react";
import type { Item } from "../shelf/source";
import type { Shelf } from "../shelf/useShelf";
import { dropPlace } from "./places";
import type { Editor } from "./useEditor";

/** The pointer must move this many pixels before a press becomes a drag. */
const DRAG_THRESHOLD = 5;
/** A drag scrolls the shelf within this many pixels of its top or bottom. */
const AUTOSCROLL_MARGIN = 70;
/** The unit is pixels per millisecond. */
const MAX_SCROLL_SPEED = 2.2;

interface Point {
  x: number;
  y: number;
}

interface DragStart {
  items: Item[];
  baseVersion: number;
  from: Point;
}

/**
 * Listens on the window, because the dragged card unmounts when it scrolls out of view. Pointer
 * events cover both mouse and touch.
 */
export function useDrag(shelf: Shelf, editor: Editor) {
  const [dragStart, setDragStart] = useState<DragStart | null>(null);
  const [pointer, setPointer] = useState<Point | null>(null);
  const { element, geometry, hitTest } = shelf.viewport;

  function placeAt(point: Point) {
    const spot = hitTest(point);
    return dragStart && spot && dropPlace(shelf.rows, dragStart.items, spot);
  }

  function endDrag() {
    setDragStart(null);
    setPointer(null);
  }

  const onMove = useEffectEvent(({ x, y }: PointerEvent) => {
    if (
      dragStart &&
      (pointer || Math.hypot(x - dragStart.from.x, y - dragStart.from.y) > DRAG_THRESHOLD)
    ) {
      setPointer({ x, y });
    }
  });

  const onDrop = useEffectEvent((point: Point) => {
    const to = pointer && placeAt(point);
    if (dragStart && to) {
      const { items, baseVersion } = dragStart;
      const products = items.map((item) => item.id);
      editor.perform({ ops: [{ op: "move", products, to }], items, baseVersion });
    }
    endDrag();
  });

  const onFrame = useEffectEvent((ms: number) => {
    if (!pointer || !element) return;
    const { top, bottom } = element.getBoundingClientRect();
    const depth =
      Math.max(0, pointer.y - bottom + AUTOSCROLL_MARGIN) -
      Math.max(0, top + AUTOSCROLL_MARGIN - pointer.y);
    const speed = MAX_SCROLL_SPEED * Math.min(1, (depth / AUTOSCROLL_MARGIN / 1.5) ** 2);
    element.scrollBy(0, Math.sign(depth) * Math.ceil((speed * ms) / geometry.scale));
  });

  useEffect(() => {
    if (!dragStart) return;
    const listeners = new AbortController();
    addEventListener("pointermove", (event) => onMove(event), listeners);
    addEventListener("pointerup", (event) => onDrop(event), listeners);
    addEventListener("pointercancel", endDrag, listeners);
    addEventListener("keydown", ({ key }) => key === "Escape" && endDrag(), listeners);

    let previous = performance.now();
    let frame = requestAnimationFrame(function tick(now) {
      onFrame(Math.min(now - previous, 50));
      previous = now;
      frame = requestAnimationFrame(tick);
    });
    return () => {
      listeners.abort();
      cancelAnimationFrame(frame);
    };
  }, [dragStart]);

  return {
    drag: dragStart && pointer && { items: dragStart.items, pointer, to: placeAt(pointer) },
    startDrag({ clientX: x, clientY: y, button }: ReactPointerEvent, items: Item[]) {
      if (button === 0) setDragStart({ items, baseVersion: shelf.version, from: { x, y } });
    },
  };
}

export type DragState = NonNullable<ReturnType<typeof useDrag>["drag"]>;
