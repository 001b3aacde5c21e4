import { useEffect, useEffectEvent, useState, type PointerEvent as Press } from "react";
import type { Item } from "../shelf/source";
import type { Shelf } from "../shelf/useShelf";
import { dropPlace } from "./places";
import type { Editor } from "./useEditor";

/** How far a press travels before it is a drag. */
const SLACK = 5;
/** How near to the shelf's top or bottom a drag starts to scroll it. */
const EDGE = 70;
/** In pixels a millisecond. */
const TOP_SPEED = 2.2;

interface Point {
  x: number;
  y: number;
}

interface Grip {
  items: Item[];
  seen: number;
  from: Point;
}

/**
 * Follows the pointer rather than the card, which leaves the page when the shelf scrolls away from
 * it. That also makes a finger work as a mouse does.
 */
export function useDrag(shelf: Shelf, editor: Editor) {
  const [grip, setGrip] = useState<Grip | null>(null);
  const [pointer, setPointer] = useState<Point | null>(null);
  const { element, geometry, spotAt } = shelf.viewport;

  function placeAt(point: Point) {
    const spot = spotAt(point);
    return grip && spot && dropPlace(shelf.rows, grip.items, spot);
  }

  function release() {
    setGrip(null);
    setPointer(null);
  }

  const onMove = useEffectEvent(({ x, y }: PointerEvent) => {
    if (grip && (pointer || Math.hypot(x - grip.from.x, y - grip.from.y) > SLACK)) {
      setPointer({ x, y });
    }
  });

  const onDrop = useEffectEvent((point: Point) => {
    const to = pointer && placeAt(point);
    if (grip && to) {
      const { items, seen } = grip;
      const products = items.map((item) => item.id);
      editor.perform({ ops: [{ op: "move", products, to }], items, seen });
    }
    release();
  });

  const onFrame = useEffectEvent((ms: number) => {
    if (!pointer || !element) return;
    const { top, bottom } = element.getBoundingClientRect();
    const depth = Math.max(0, pointer.y - bottom + EDGE) - Math.max(0, top + EDGE - pointer.y);
    const speed = TOP_SPEED * Math.min(1, (depth / EDGE / 1.5) ** 2);
    element.scrollBy(0, Math.sign(depth) * Math.ceil((speed * ms) / geometry.scale));
  });

  useEffect(() => {
    if (!grip) return;
    const listeners = new AbortController();
    addEventListener("pointermove", (event) => onMove(event), listeners);
    addEventListener("pointerup", (event) => onDrop(event), listeners);
    addEventListener("pointercancel", release, listeners);
    addEventListener("keydown", ({ key }) => key === "Escape" && release(), listeners);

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
  }, [grip]);

  return {
    carried: grip && pointer && { items: grip.items, pointer, to: placeAt(pointer) },
    grab({ clientX: x, clientY: y, button }: Press, items: Item[]) {
      if (button === 0) setGrip({ items, seen: shelf.version, from: { x, y } });
    },
  };
}

export type Carried = NonNullable<ReturnType<typeof useDrag>["carried"]>;
