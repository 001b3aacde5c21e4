import type { ReactNode } from "react";
import type { CatalogWrite, Schemas } from "../api/types";
import { formatNumber, pluralize } from "../lib/text";
import { useDescribeChanges } from "../products/changes";
import { Actor } from "./Actor";

function describeTotals({ total, unpublished, sold_out, repriced }: CatalogWrite) {
  const counts = Object.entries({ unpublished, "sold out": sold_out, repriced })
    .filter(([, count]) => count > 0)
    .map(([what, count]) => `${formatNumber(count)} ${what}`);
  return pluralize(total, "product") + (counts.length > 0 ? `: ${counts.join(", ")}` : "");
}

/** What a change did to the details of products, with controls beside it. */
export function ProductsPart({ write, children }: { write: CatalogWrite; children: ReactNode }) {
  const { total, items } = write;
  const describeChanges = useDescribeChanges();
  const only = total === 1 ? items[0] : undefined;
  return (
    <div className="change-part">
      <div className="grow">
        <p>
          <Actor of={write} />{" "}
          {only ? (
            <>
              {only.created ? "created" : "edited"} <ProductName item={only} />
              {!only.created && ` (${describeChanges(only.fields)})`}
            </>
          ) : (
            `saved ${describeTotals(write)}`
          )}
        </p>
        {!only && (
          <ul className="change-details">
            {items.map((item) => (
              <li key={item.product}>
                <ProductName item={item} /> ({item.created ? "new" : describeChanges(item.fields)})
              </li>
            ))}
            {total > items.length && <li>and {formatNumber(total - items.length)} more</li>}
          </ul>
        )}
      </div>
      {children}
    </div>
  );
}

function ProductName({ item: { product, product_name } }: { item: Schemas["WrittenProduct"] }) {
  return <strong title={product}>{product_name}</strong>;
}
