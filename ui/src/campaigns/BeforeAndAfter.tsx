import { PackageOpen } from "lucide-react";
import type { Plan } from "../api/types";
import { subjectsOf } from "../arrange/describe";
import { positionBadge } from "../audit/Compare";
import { Empty } from "../kit/states";
import { ShelfView } from "../shelf/ShelfView";
import type { Item } from "../shelf/source";
import { useShelf, type Shelf } from "../shelf/useShelf";

/** What shoppers see of a category now, beside what they will see with a campaign. */
export function BeforeAndAfter({ plan, category }: { plan: Plan; category: string }) {
  const before = useShelf({ category, served: true }, "list");
  const after = useShelf({ category, served: true, plan: plan.id }, "list");
  const named = new Set(plan.ops.flatMap((op) => subjectsOf(op) ?? []));

  /** Null if the product is not there, and undefined if its part of the order has not been read. */
  const positionIn = ({ rows, total }: Shelf, id: string) =>
    rows.find(({ item }) => item.id === id)?.item.position ??
    (rows.length === total ? null : undefined);

  function badge({ id }: Item, isAfter: boolean) {
    const [from, to] = [positionIn(before, id), positionIn(after, id)];
    if (from === undefined || to === undefined || from === to) return null;
    // Products that only make way for the ones that the steps name would be noise.
    if (from && to && named.size > 0 && !named.has(id)) return null;
    return positionBadge({ from, to }, isAfter, "served");
  }

  return (
    <div className="compare">
      {[before, after].map((shelf) => {
        const label = shelf === after ? "After" : "Now";
        return (
          <div key={label}>
            <h2 className="compare-time">{label}</h2>
            <ShelfView
              shelf={shelf}
              role="list"
              aria-label={label}
              empty={<Empty icon={PackageOpen} title="Shoppers see nothing here" />}
              card={({ item }) => ({ role: "listitem", badge: badge(item, shelf === after) })}
            />
          </div>
        );
      })}
    </div>
  );
}
