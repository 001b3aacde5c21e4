import { Picture } from "../kit/Picture";
import type { Shelf } from "../shelf/useShelf";
import { describePlace, naming } from "./describe";
import type { Carried } from "./useDrag";

/** What is being dragged, and where it would land. */
export function Ghost({ carried, shelf }: { carried: Carried; shelf: Shelf }) {
  const { items, pointer, to } = carried;
  const nameOf = (id: string) => shelf.find(id)?.item.name ?? id;
  return (
    <div className="ghost" style={{ translate: `${pointer.x}px ${pointer.y}px` }} aria-hidden>
      {items.slice(0, 3).map((item) => (
        <Picture key={item.id} url={item.image_url} />
      ))}
      <div>
        <strong className="clip">{naming(items.map((item) => item.name))}</strong>
        <small className="clip">{to ? describePlace(to, nameOf) : "stays where it is"}</small>
      </div>
    </div>
  );
}
