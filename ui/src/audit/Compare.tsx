import { useQuery } from "@tanstack/react-query";
import { ArrowDown, ArrowUp, PackageOpen } from "lucide-react";
import { useState } from "react";
import { api, call } from "../api/client";
import { explain } from "../api/explain";
import type { Schemas } from "../api/types";
import { ORDERS } from "../arrange/useView";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { TimeInput } from "../kit/fields";
import { Segmented } from "../kit/Segmented";
import { Empty } from "../kit/states";
import { useQueryParams } from "../lib/url";
import { validateTimeOrVersion, oneOf } from "../lib/validators";
import { formatNumber, formatPrice } from "../lib/text";
import { addPeriods, fromInput, fromInputInclusive, today, toInput } from "../lib/time";
import { ShelfView } from "../shelf/ShelfView";
import { pointOf } from "../shelf/source";
import { useShelf } from "../shelf/useShelf";
import { Steps, useMoment } from "./moment";

type Order = keyof typeof ORDERS;

function useSide(category: string, point: string | undefined, order: Order) {
  const source = { category, ...pointOf(point) };
  const moment = useMoment(source);
  // A deleted category has no present, so its last version stands in.
  const last = !point && moment.data?.settings?.deleted && { version: moment.data.version };
  return { moment, shelf: useShelf({ ...source, ...last, served: order === "served" }, "list") };
}

export function Compare({ category }: { category: string }) {
  const weekAgo = fromInput(addPeriods(today(), -1, "week"))!;
  const [{ from = weekAgo, to, order = "served" }, choose] = useQueryParams<{
    from: string;
    to: string;
    order: Order;
  }>({ from: validateTimeOrVersion, to: validateTimeOrVersion, order: oneOf(ORDERS) });
  const [stop, setStop] = useState(0);
  const params = { path: { id: category }, query: { from, to, order } };
  const diff = useQuery({
    queryKey: ["category", category, "diff", params],
    queryFn: () => call(api.GET("/v1/categories/{id}/diff", { params })),
  });
  const [earlier, later] = [useSide(category, from, order), useSide(category, to, order)];

  const { moved = [], added = [], removed = [], altered = [] } = diff.data ?? {};
  const places = new Map([...moved, ...added, ...removed].map((item) => [item.id, item]));
  const details = new Map(altered.map((item) => [item.id, item]));
  const stops = [...places.values(), ...altered.filter(({ id }) => !places.has(id))];
  const current = stops[(stop - 1) % stops.length];

  function showNext() {
    const next = stops[stop % stops.length];
    if (next?.from) earlier.shelf.viewport.reveal(next.from - 1);
    if (next?.to) later.shelf.viewport.reveal(next.to - 1);
    setStop(stop + 1);
  }

  const sides = [
    { ...earlier, label: "Earlier", name: "from", hint: undefined },
    { ...later, label: "Later", name: "to", hint: "Left empty, it is now." },
  ];
  return (
    <>
      <div className="toolbar compare-summary">
        <Segmented
          label="Order"
          options={ORDERS}
          value={order}
          onChange={(next) => choose({ order: next })}
        />
        <p className="grow" role="status">
          {diff.error ? explain(diff.error) : diff.data && summarize(diff.data, order)}
        </p>
        <Button icon={ArrowDown} disabled={stops.length === 0} onClick={showNext}>
          Next difference
        </Button>
      </div>
      <div className="compare">
        {sides.map(({ label, shelf, moment, name, hint }) => (
          <div key={name}>
            <div className="compare-time">
              <TimeInput
                label={label}
                hint={hint}
                step={1}
                value={toInput(moment.time, "second")}
                onChange={({ target }) =>
                  (target.value || name === "to") &&
                  choose({ [name]: fromInputInclusive(target.value) })
                }
              />
              <Steps moment={moment} of={label} onStep={(version) => choose({ [name]: version })} />
            </div>
            <ShelfView
              shelf={shelf}
              role="list"
              aria-label={`${label} order`}
              empty={<Empty icon={PackageOpen} title="It had no products then" />}
              card={({ item }) => ({
                role: "listitem",
                "aria-current": item.id === current?.id || undefined,
                mark: (
                  <>
                    {markPlace(places.get(item.id), name === "to", order)}
                    {name === "to" && markDetails(details.get(item.id))}
                  </>
                ),
              })}
            />
          </div>
        ))}
      </div>
    </>
  );
}

const COMINGS_AND_GOINGS = { curated: ["Added", "Removed"], served: ["Appeared", "Gone"] };

function summarize({ moved, added, removed, altered = [] }: Schemas["Diff"], order: Order) {
  const [came, went] = COMINGS_AND_GOINGS[order].map((word) => word.toLowerCase());
  const counts = [
    [moved, "moved"],
    [added, came],
    [removed, went],
    [altered, "with other stock or details"],
  ] as const;
  const parts = counts.flatMap(([{ length }, words]) =>
    length > 0 ? `${formatNumber(length)} ${words}` : [],
  );
  if (parts.length > 0) return parts.join(", ");
  return order === "served"
    ? "Shoppers saw the same at both times."
    : "The arranged order is the same at both times. Shoppers may have seen otherwise.";
}

function markPlace(difference: Schemas["DiffItem"] | undefined, isLater: boolean, order: Order) {
  if (!difference) return null;
  const [{ from, to }, [came, went]] = [difference, COMINGS_AND_GOINGS[order]];
  if (!from) return <Badge tone="accent">{came}</Badge>;
  if (!to) return <Badge tone="danger">{went}</Badge>;
  if (from === to) return <Badge>Others passed it</Badge>;
  return (
    <Badge tone={to < from ? "accent" : "amber"} icon={to < from ? ArrowUp : ArrowDown}>
      {isLater ? `from ${formatNumber(from)}` : `to ${formatNumber(to)}`}
    </Badge>
  );
}

function markDetails(altered?: Schemas["Altered"]) {
  if (!altered) return null;
  const { before, after } = altered;
  const told = [
    before.in_stock !== after.in_stock && (after.in_stock ? "Restocked" : "Was in stock"),
    formatPrice(before) !== formatPrice(after) && `Was ${formatPrice(before) || "unpriced"}`,
    before.name !== after.name && "Renamed",
  ];
  return <Badge tone="amber">{told.filter(Boolean).join(" · ") || "Edited"}</Badge>;
}
