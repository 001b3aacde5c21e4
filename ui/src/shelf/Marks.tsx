import { EyeOff, Pin } from "lucide-react";
import { Badge } from "../kit/Badge";
import type { Item } from "./source";

/** Why shoppers may not see a product where it was put. */
export function Marks({ item }: { item: Partial<Item> }) {
  return (
    <>
      {item.pin && (
        <Badge tone="amber" icon={Pin}>
          Pinned at {item.pin.position}
        </Badge>
      )}
      {item.hidden && <Badge icon={EyeOff}>Hidden</Badge>}
      {!item.in_stock && <Badge tone="danger">Sold out</Badge>}
      {item.published === false && <Badge>Unpublished</Badge>}
    </>
  );
}
