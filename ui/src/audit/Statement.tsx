import { ArrowLeft, Download, Printer } from "lucide-react";
import { Link } from "wouter";
import type { Schemas } from "../api/types";
import { useCategoriesEver } from "../categories/queries";
import { Button } from "../kit/Button";
import { saveFile } from "../kit/Download";
import { QueryLoader } from "../kit/states";
import { Table } from "../kit/Table";
import { buildUrl } from "../lib/url";
import { formatDateRange, formatExactDateTime, shopZone } from "../lib/time";
import { PlacementTable, Totals } from "./PlacementTable";
import { usePlacements } from "./usePlacements";

/** A printable page. It renders outside the shell, which would clip it to one screen. */
export function Statement() {
  const { params, placements } = usePlacements();
  const { first, last, brand, category } = params;
  const title = `Statement of placements${brand ? ` for ${brand}` : ""}`;
  const label = useCategoriesEver().find(({ id }) => id === category)?.label ?? category;
  return (
    <main className="statement">
      <title>{`${title}, ${first} to ${last}`}</title>
      <div className="row on-screen">
        <Link className="button quiet" href={buildUrl("/placements", params)}>
          <ArrowLeft />
          Placements
        </Link>
        <span className="grow" />
        <Button tone="primary" icon={Printer} disabled={!placements.data} onClick={() => print()}>
          Print
        </Button>
      </div>
      <header>
        <h1>{title}</h1>
        <p className="muted">
          {first <= last && formatDateRange(first, last)}
          {category && `, in ${label}`}. Times are in {shopZone()}.
          {placements.data && ` Drawn up on ${formatExactDateTime(placements.dataUpdatedAt)}.`}
        </p>
      </header>
      <QueryLoader query={placements}>
        {(found) =>
          found.items.length > 0 ? (
            <>
              <Totals items={found.items} />
              <PlacementTable items={found.items} />
              <p className="muted">
                <strong>Booked</strong> is the time that the pin has stood in this period.{" "}
                <strong>Delivered</strong> is the time that shoppers got the product at its position
                and in stock. <strong>Not in place</strong> is the time that it was away from the
                category, or in stock but hidden, unpublished, or pinned past the end of the
                category.
              </p>
              <ChainHeads {...found} />
            </>
          ) : (
            <p>Nothing was pinned in this period.</p>
          )
        }
      </QueryLoader>
    </main>
  );
}

function ChainHeads({ items, catalog_head }: Schemas["Placements"]) {
  const heads = new Map(items.map(({ category, head }) => [category, head]));
  if (catalog_head) heads.set("(catalog)", catalog_head);
  const file = new Blob([JSON.stringify(Object.fromEntries(heads), null, 2)]);
  return (
    <section>
      <div className="row">
        <h2 className="grow">What vouches for these figures</h2>
        <span className="on-screen">
          <Button icon={Download} onClick={() => saveFile("heads.json", file)}>
            Download the heads
          </Button>
        </span>
      </div>
      <p className="muted">
        Each category's history is a chain of hashes, and so is the catalog's, which has names and
        brands. With these heads, <code>endcap verify --heads heads.json</code> shows at any later
        time whether a record behind this statement has been altered.
      </p>
      <Table label="Chain heads" columns={["Chain", "#Version", "SHA-256"]}>
        {[...heads].map(([chain, { version, hash }]) => (
          <tr key={chain}>
            <td>{chain}</td>
            <td className="number">{version}</td>
            <td>
              <code>{hash}</code>
            </td>
          </tr>
        ))}
      </Table>
    </section>
  );
}
