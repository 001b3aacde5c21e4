import { Picture } from "../kit/Picture";
import type { Shelf } from "../shelf/useShelf";
import { describePlace, describeProducts } from "./describe";
import type { DragState } from "./useDrag";

/** What is being dragged, and where it would land. */
export function DragPreview({ drag, shelf }: { drag: DragState; shelf: Shelf }) {
  const { items, pointer, to } = drag;
  const nameOf = (id: string) => shelf.find(id)?.item.name ?? id;
  return (
    <div
      className="drag-preview"
      style={{ translate: `${pointer.x}px ${pointer.y}px` }}
      aria-hidden
    >
      {items.slice(0, 3).map((item) => (
        <Picture key={item.id} url={item.image_url} />
      ))}
      <div>
        <strong className="clip">{describeProducts(items.map((item) => item.name))}</strong>
        <small className="clip">{to ? describePlace(to, nameOf) : "stays where it is"}</small>
      </div>
    </div>
  );
}
