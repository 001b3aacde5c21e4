import type { ComponentProps, ReactNode } from "react";
import { isTransient } from "../api/client";
import { QueryError } from "../kit/states";
import { Card, type CardProps } from "./Card";
import type { ShelfRow } from "./source";
import type { Shelf } from "./useShelf";
import "./shelf.css";

interface Props extends ComponentProps<"div"> {
  shelf: Shelf;
  empty: ReactNode;
  card: (row: ShelfRow) => Partial<CardProps>;
}

/** Renders the visible cards, with placeholders for those that are still loading. */
export function ShelfView({ shelf, empty, card, ...rest }: Props) {
  const { query, isLoaded, total, layout } = shelf;
  const { attach, geometry, isMeasured, start, end, cardStyle } = shelf.viewport;
  const hasFailed = query.error && !(isLoaded && isTransient(query.error));
  if (hasFailed || (isLoaded && total === 0)) {
    return <div className="grow">{hasFailed ? <QueryError query={query} /> : empty}</div>;
  }

  const length = isMeasured ? Math.min(end, isLoaded ? total : end) - start : 0;
  const indexes = Array.from({ length }, (_, nth) => start + nth);
  return (
    <div
      ref={attach}
      className={`shelf ${layout}`}
      tabIndex={0}
      aria-busy={!isMeasured || query.isPending || query.isPlaceholderData}
      data-to-scale={geometry.scale > 1 || undefined}
      {...rest}
    >
      {/* Cards glide when the order changes, and must not when the layout does. */}
      <div key={`${layout} ${geometry.width}`} style={{ height: geometry.scrollHeight }}>
        {indexes.map((index) => {
          const row = shelf.at(index);
          return row ? (
            <Card
              key={`product ${row.item.id}`}
              item={row.item}
              style={cardStyle(index)}
              aria-posinset={index + 1}
              aria-setsize={total}
              {...card(row)}
            />
          ) : (
            <div key={index} className="card blank" style={cardStyle(index)} />
          );
        })}
      </div>
    </div>
  );
}
