import { ChevronDown, ChevronUp, DoorOpen } from "lucide-react";
import { useRef, useState } from "react";
import { api, call } from "../api/client";
import type { Category, Op, Schemas } from "../api/types";
import { useInfiniteList } from "../api/useInfiniteList";
import { Button } from "../kit/Button";
import { Picture } from "../kit/Picture";
import { InfiniteList } from "../kit/states";
import { formatNumber, pluralize } from "../lib/text";
import { describeUntil } from "./describe";
import type { Editor } from "./useEditor";

type AwayItem = Schemas["AwayItem"];

const PAGE_SIZE = 100;

interface Props {
  category: Category;
  /** This is null when the order is only for looking at. */
  editor: Editor | null;
}

/**
 * Lists the products that are away and have a pin, a hide or a hold. It is part of the page rather
 * than a dialog, so that toasts and Undo stay within reach.
 */
export function AwayPanel({ category: { id, collection }, editor }: Props) {
  const [isOpen, setOpen] = useState(false);
  const list = useRef<HTMLDivElement>(null);
  const away = useInfiniteList<AwayItem>(["category", id, "away"], (cursor) =>
    call(
      api.GET("/v1/categories/{id}/away", {
        params: { path: { id }, query: { cursor, limit: PAGE_SIZE } },
      }),
    ),
  );
  const count = away.data?.length ?? 0;
  if (count === 0) return null;

  function end(item: AwayItem, op: Op) {
    const detail = op.op === "remove" ? "It will not come back by itself" : "It is still away";
    editor?.perform({ ops: [op], named: [item], detail });
    list.current?.focus();
  }

  return (
    <div className="away" role="region" aria-label="Products that are away">
      <p className="banner amber">
        <DoorOpen />
        <span className="grow">
          {away.hasNextPage && "Over "}
          {pluralize(count, "product is", "products are")} away with a pin, a hide or a hold.
        </span>
        <Button
          tone="quiet"
          icon={isOpen ? ChevronUp : ChevronDown}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          Review
        </Button>
      </p>
      {isOpen && (
        <div ref={list} className="away-list" tabIndex={0}>
          <p className="muted">
            {collection ? "The shop" : "A rule or an import"} took these out, so shoppers do not see
            them here. Each comes back to its place, with its pin, hide or hold.
          </p>
          <InfiniteList list={away} empty={null}>
            {(items) => (
              <ul>
                {items.map((item) => (
                  <li key={item.id} className="row listed">
                    <Picture url={item.image_url} />
                    <div className="grow">
                      <strong className="clip">{item.name}</strong>
                      <small>{[item.id, ...describeDecisions(item)].join(" · ")}</small>
                    </div>
                    {editor && (
                      <div className="row">
                        {endings(item, !collection).map(([label, op]) => (
                          <Button
                            key={label}
                            aria-label={`${label}: ${item.name}`}
                            onClick={() => end(item, op)}
                          >
                            {label}
                          </Button>
                        ))}
                      </div>
                    )}
                  </li>
                ))}
              </ul>
            )}
          </InfiniteList>
        </div>
      )}
    </div>
  );
}

function describeDecisions(item: AwayItem) {
  const { pin, hidden, hidden_until, held, held_last, held_position, held_until } = item;
  const place = held_last ? " last" : held_position ? ` at ${formatNumber(held_position)}` : "";
  return [
    pin && `Pinned at ${formatNumber(pin.position)}${describeUntil(pin.until)}`,
    hidden && `Hidden${describeUntil(hidden_until)}`,
    held && `Held${place}${describeUntil(held_until)}`,
  ].filter(Boolean);
}

/** The operations that end what was decided about a product, each with its button's label. */
function endings({ id, pin, hidden, held }: AwayItem, isRemovable: boolean) {
  const products = [id];
  const all: [applies: boolean, label: string, op: Op][] = [
    [Boolean(pin), "Unpin", { op: "unpin", product: id }],
    [hidden, "Unhide", { op: "show", products }],
    [held, "Release", { op: "release", products }],
    [isRemovable, "Remove for good", { op: "remove", products }],
  ];
  return all.filter(([applies]) => applies).map(([, label, op]) => [label, op] as const);
}
