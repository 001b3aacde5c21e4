import type { ComponentProps, ReactNode } from "react";
import { Picture } from "../kit/Picture";
import { formatNumber } from "../lib/text";
import { Price } from "../products/Price";
import { ProductBadges } from "./ProductBadges";
import type { Item } from "./source";

export interface CardProps extends ComponentProps<"div"> {
  item: Item;
  /** An extra badge, shown before the product's own. */
  badge?: ReactNode;
  /** A figure to go beside the price. */
  figure?: ReactNode;
}

/** One product. The shelf's layout makes it a tile or a line. */
export function Card({ item, badge, figure, ...rest }: CardProps) {
  const isDimmed = item.hidden || item.published === false;
  return (
    <div className="card" data-product={item.id} data-dimmed={isDimmed || undefined} {...rest}>
      <span className="card-position">{formatNumber(item.position)}</span>
      <Picture url={item.image_url} />
      <span className="card-name clip" title={item.name}>
        {item.name}
      </span>
      <span className="card-badges">
        {badge}
        <ProductBadges item={item} />
      </span>
      <span className="card-id clip">{item.id}</span>
      <span className="card-figure">{figure}</span>
      <span className="card-price">
        <Price product={item} />
      </span>
    </div>
  );
}
