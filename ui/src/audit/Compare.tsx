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
import { parseTimeOrVersion } from "../shelf/source";
import { useShelf } from "../shelf/useShelf";
import { VersionStepper, useMoment } from "./moment";

type ComparedOrder = keyof typeof ORDERS;

function useSide(category: string, point: string | undefined, order: ComparedOrder) {
  const source = { category, ...parseTimeOrVersion(point) };
  const moment = useMoment(source);
  // A deleted category has no current order, so its last version is shown.
  const last = !point && moment.data?.settings?.deleted && { version: moment.data.version };
  return { moment, shelf: useShelf({ ...source, ...last, served: order === "served" }, "list") };
}

export function Compare({ category }: { category: string }) {
  const weekAgo = fromInput(addPeriods(today(), -1, "week"))!;
  const [{ from = weekAgo, to, order = "served" }, setParams] = useQueryParams<{
    from: string;
    to: string;
    order: ComparedOrder;
  }>({ from: validateTimeOrVersion, to: validateTimeOrVersion, order: oneOf(ORDERS) });
  const [step, setStep] = useState(0);
  const params = { path: { id: category }, query: { from, to, order } };
  const diff = useQuery({
    queryKey: ["category", category, "diff", params],
    queryFn: () => call(api.GET("/v1/categories/{id}/diff", { params })),
  });
  const [earlier, later] = [useSide(category, from, order), useSide(category, to, order)];

  const { moved = [], added = [], removed = [], altered = [] } = diff.data ?? {};
  const places = new Map([...moved, ...added, ...removed].map((item) => [item.id, item]));
  const details = new Map(altered.map((item) => [item.id, item]));
  const differences = [...places.values(), ...altered.filter(({ id }) => !places.has(id))];
  const current = differences[(step - 1) % differences.length];

  function showNext() {
    const next = differences[step % differences.length];
    if (next?.from) earlier.shelf.viewport.scrollIntoView(next.from - 1);
    if (next?.to) later.shelf.viewport.scrollIntoView(next.to - 1);
    setStep(step + 1);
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
          onChange={(next) => setParams({ order: next })}
        />
        <p className="grow" role="status">
          {diff.error ? explain(diff.error) : diff.data && summarize(diff.data, order)}
        </p>
        <Button
          data-repeats
          icon={ArrowDown}
          disabled={differences.length === 0}
          onClick={showNext}
        >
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
                hasSeconds
                required={name === "from"}
                value={toInput(moment.time, "second")}
                onChange={({ target }) => setParams({ [name]: fromInputInclusive(target.value) })}
              />
              <VersionStepper
                moment={moment}
                of={label}
                onStep={(version) => setParams({ [name]: version })}
              />
            </div>
            <ShelfView
              shelf={shelf}
              role="list"
              aria-label={`${label} order`}
              empty={<Empty icon={PackageOpen} title="It had no products then" />}
              card={({ item }) => ({
                role: "listitem",
                "aria-current": item.id === current?.id || undefined,
                badge: (
                  <>
                    {positionBadge(places.get(item.id), name === "to", order)}
                    {name === "to" && detailsBadge(details.get(item.id))}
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

const MEMBERSHIP_LABELS = { curated: ["Added", "Removed"], served: ["Appeared", "Gone"] };

function summarize({ moved, added, removed, altered = [] }: Schemas["Diff"], order: ComparedOrder) {
  const [addedLabel, removedLabel] = MEMBERSHIP_LABELS[order].map((word) => word.toLowerCase());
  const counts = [
    [moved, "moved"],
    [added, addedLabel],
    [removed, removedLabel],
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

export function positionBadge(
  difference: Pick<Schemas["DiffItem"], "from" | "to"> | undefined,
  isLater: boolean,
  order: ComparedOrder,
) {
  if (!difference) return null;
  const [{ from, to }, [addedLabel, removedLabel]] = [difference, MEMBERSHIP_LABELS[order]];
  if (!from) return <Badge tone="accent">{addedLabel}</Badge>;
  if (!to) return <Badge tone="danger">{removedLabel}</Badge>;
  if (from === to) return <Badge>Others passed it</Badge>;
  return (
    <Badge tone={to < from ? "accent" : "amber"} icon={to < from ? ArrowUp : ArrowDown}>
      {isLater ? `from ${formatNumber(from)}` : `to ${formatNumber(to)}`}
    </Badge>
  );
}

function detailsBadge(altered?: Schemas["Altered"]) {
  if (!altered) return null;
  const { before, after } = altered;
  const labels = [
    before.in_stock !== after.in_stock && (after.in_stock ? "Restocked" : "Was in stock"),
    formatPrice(before) !== formatPrice(after) && `Was ${formatPrice(before) || "unpriced"}`,
    before.name !== after.name && "Renamed",
  ];
  return <Badge tone="amber">{labels.filter(Boolean).join(" · ") || "Edited"}</Badge>;
}
