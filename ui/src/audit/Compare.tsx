import { useQuery } from "@tanstack/react-query";
import { ArrowDown, ArrowUp, PackageOpen } from "lucide-react";
import { useState, type ReactNode } from "react";
import { api, call } from "../api/client";
import { explain } from "../api/explain";
import type { Schemas } from "../api/types";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { TimeInput } from "../kit/fields";
import { Empty } from "../kit/states";
import { useChoices } from "../lib/address";
import { aTimeOrVersion } from "../lib/checks";
import { formatNumber } from "../lib/text";
import { addPeriods, fromInput, today, toInput } from "../lib/time";
import { ShelfView } from "../shelf/ShelfView";
import { pointOf } from "../shelf/source";
import { useShelf } from "../shelf/useShelf";

type Difference = Schemas["DiffItem"];

export function Compare({ category }: { category: string }) {
  const weekAgo = fromInput(addPeriods(today(), -1, "week"))!;
  const [{ from = weekAgo, to }, choose] = useChoices<{ from: string; to: string }>({
    from: aTimeOrVersion,
    to: aTimeOrVersion,
  });
  const [stop, setStop] = useState(0);
  const params = { path: { id: category }, query: { from, to } };
  const diff = useQuery({
    queryKey: ["category", category, "diff", params],
    queryFn: () => call(api.GET("/v1/categories/{id}/diff", { params })),
  });
  const earlier = useShelf({ category, ...pointOf(from) }, "list");
  const later = useShelf({ category, ...pointOf(to) }, "list");

  const { moved = [], added = [], removed = [] } = diff.data ?? {};
  const differences = [...moved, ...added, ...removed];
  const byId = new Map(differences.map((difference) => [difference.id, difference]));
  const current = differences[(stop - 1) % differences.length];

  function showNext() {
    const next = differences[stop % differences.length];
    if (next?.from) earlier.viewport.reveal(next.from - 1);
    if (next?.to) later.viewport.reveal(next.to - 1);
    setStop(stop + 1);
  }

  const sides = [
    { label: "Earlier", shelf: earlier, name: "from", time: from, hint: undefined },
    { label: "Later", shelf: later, name: "to", time: to, hint: "Left empty, it is now." },
  ];
  return (
    <>
      <div className="toolbar compare-summary">
        <p className="grow" role="status">
          {diff.error
            ? explain(diff.error)
            : diff.data &&
              (differences.length === 0
                ? "The order is the same at both times."
                : `${formatNumber(moved.length)} moved, ${formatNumber(added.length)} added, ${formatNumber(removed.length)} removed`)}
        </p>
        <Button icon={ArrowDown} disabled={differences.length === 0} onClick={showNext}>
          Next difference
        </Button>
      </div>
      <div className="compare">
        {sides.map(({ label, shelf, name, time, hint }) => (
          <div key={name}>
            <TimeInput
              label={label}
              hint={shelf.source.version === undefined ? hint : `Showing version ${time}.`}
              value={toInput(shelf.source.at)}
              onChange={({ target }) =>
                (target.value || name === "to") && choose({ [name]: fromInput(target.value) })
              }
            />
            <ShelfView
              shelf={shelf}
              role="list"
              aria-label={`${label} order`}
              empty={<Empty icon={PackageOpen} title="It had no products then" />}
              card={({ item }) => ({
                role: "listitem",
                "aria-current": item.id === current?.id || undefined,
                mark: mark(byId.get(item.id), shelf === later),
              })}
            />
          </div>
        ))}
      </div>
    </>
  );
}

function mark(difference: Difference | undefined, isLater: boolean): ReactNode {
  if (!difference) return null;
  const { from, to } = difference;
  if (!from) return <Badge tone="accent">Added</Badge>;
  if (!to) return <Badge tone="danger">Removed</Badge>;
  return (
    <Badge tone={to < from ? "accent" : "amber"} icon={to < from ? ArrowUp : ArrowDown}>
      {isLater ? `from ${formatNumber(from)}` : `to ${formatNumber(to)}`}
    </Badge>
  );
}
