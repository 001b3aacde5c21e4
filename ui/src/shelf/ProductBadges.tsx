import { EyeOff, Hand, Pin } from "lucide-react";
import { Badge } from "../kit/Badge";
import { formatBriefly } from "../lib/time";
import { partialAvailability, discountOf } from "../products/offer";
import type { Item } from "./source";

/** Shows the states that affect a product's placement, such as pinned, hidden or sold out. */
export function ProductBadges({ item }: { item: Partial<Item> }) {
  const [discount, availability] = [discountOf(item), item.in_stock && partialAvailability(item)];
  return (
    <>
      {item.pin && (
        <Badge tone="amber" icon={Pin}>
          Pinned at {item.pin.position}
        </Badge>
      )}
      {item.held && (
        <Badge icon={Hand}>
          Held{item.held_last && " last"}
          {item.held_until && ` until ${formatBriefly(item.held_until)}`}
        </Badge>
      )}
      {item.hidden && <Badge icon={EyeOff}>Hidden</Badge>}
      {!item.in_stock && <Badge tone="danger">Sold out</Badge>}
      {item.published === false && <Badge>Unpublished</Badge>}
      {availability && <Badge tone="amber">{availability}</Badge>}
      {discount > 0 && <Badge tone="accent">−{discount}%</Badge>}
    </>
  );
}
