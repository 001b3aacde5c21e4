import { Pencil } from "lucide-react";
import { useState } from "react";
import type { MarketFields, Product } from "../api/types";
import { IconButton } from "../kit/Button";
import { formatPrice, pluralize } from "../lib/text";
import { useSession } from "../session/session";
import { MarketFieldsDialog } from "./MarketFieldsDialog";
import { useMarkets } from "./queries";
import "./markets.css";

/** Returns text such as "SEK 99.00 · Sold out". */
function describeFields(fields: MarketFields = {}) {
  const { name, url, price, compare_at_price, in_stock, published, currency } = fields;
  const money = (price?: string | null) => formatPrice({ price, currency });
  const variants = Object.values(fields.variants ?? {});
  const prices = variants.flatMap(({ price }) => price ?? []).sort((a, b) => +a - +b);
  const count = (total: number, what: string) =>
    total > 0 && `${pluralize(total, "variant")} ${what}`;
  const parts = [
    name && `“${name}”`,
    money(price),
    [...new Set([prices[0], prices.at(-1)].map(money))].join(" to "),
    compare_at_price && `Was ${money(compare_at_price)}`,
    count(variants.filter((it) => it.compare_at_price).length, "with a compare-at price"),
    typeof in_stock === "boolean" && (in_stock ? "In stock" : "Sold out"),
    count(variants.filter((it) => it.in_stock === true).length, "in stock"),
    count(variants.filter((it) => it.in_stock === false).length, "sold out"),
    typeof published === "boolean" && (published ? "Published" : "Unpublished"),
    url,
  ];
  return parts.filter(Boolean).join(" · ") || "As the shop's own";
}

/** Lists what differs about a product in each market. */
export function ProductMarkets({ product }: { product: Product }) {
  const { canEditShop } = useSession();
  const markets = useMarkets().data ?? [];
  const [editedId, setEditedId] = useState<string>();
  const edited = markets.find(({ id }) => id === editedId);
  if (markets.length === 0) return null;
  return (
    <>
      <details className="folded" open={markets.length <= 8}>
        <summary>Markets</summary>
        <ul className="markets" aria-label="Markets">
          {markets.map(({ id, name }) => (
            <li key={id} className="row">
              <div className="grow">
                <strong>{name}</strong>
                <small>{describeFields(product.markets?.[id])}</small>
              </div>
              {canEditShop && (
                <IconButton
                  icon={Pencil}
                  label={`Edit in ${name}`}
                  onClick={() => setEditedId(id)}
                />
              )}
            </li>
          ))}
        </ul>
      </details>
      {edited && (
        <MarketFieldsDialog
          product={product}
          market={edited}
          onClose={() => setEditedId(undefined)}
        />
      )}
    </>
  );
}
