import type { Product } from "../api/types";
import { Badge } from "../kit/Badge";
import { Table } from "../kit/Table";
import { capitalize, formatNumber } from "../lib/text";
import { formatDate } from "../lib/time";
import { DetailsHistory } from "./DetailsHistory";
import { Price } from "./Price";

/** Lists a product's attributes, variants and edit history. */
export function ProductDetails({ product }: { product: Product }) {
  const { attributes, tags, variants, launched_at, external_id } = product;
  const only = variants.length === 1 ? variants[0] : undefined;
  const facts = {
    Brand: typeof attributes.brand === "string" && attributes.brand,
    Launched: formatDate(launched_at),
    SKU: only?.sku,
    ...Object.fromEntries(Object.entries(only?.options ?? {}).map(([k, v]) => [capitalize(k), v])),
    "Shop's ID": external_id,
    Tags: tags.length > 0 && tags.map((tag, nth) => <Badge key={nth}>{tag}</Badge>),
  };
  return (
    <>
      <dl className="product-details">
        {Object.entries(facts).map(
          ([label, fact]) =>
            fact && (
              <div key={label}>
                <dt>{label}</dt>
                <dd>{fact}</dd>
              </div>
            ),
        )}
      </dl>
      {variants.length > 1 && <Variants product={product} />}
      <DetailsHistory product={product.id} />
    </>
  );
}

function Variants({ product: { variants, currency } }: { product: Product }) {
  const left = variants.filter((variant) => variant.in_stock).length;
  const names = [...new Set(variants.flatMap(({ options }) => Object.keys(options)))];
  const heading = names.map(capitalize).join(" / ") || "_Options";
  const skuHeading = variants.some(({ sku }) => sku) ? "SKU" : "_SKU";
  return (
    <details className="folded" open={variants.length <= 8}>
      <summary>
        Variants{" "}
        <small>
          {formatNumber(left)} of {formatNumber(variants.length)} in stock
        </small>
      </summary>
      <Table label="Variants" columns={[heading, skuHeading, "#Price", "_Stock"]}>
        {variants.map((variant, nth) => (
          <tr key={nth}>
            <td>{names.map((name) => variant.options[name] ?? "any").join(" / ")}</td>
            <td className="muted">{variant.sku}</td>
            <td className="number">
              <Price product={{ ...variant, currency }} />
            </td>
            <td>{!variant.in_stock && <Badge tone="danger">Sold out</Badge>}</td>
          </tr>
        ))}
      </Table>
    </details>
  );
}
