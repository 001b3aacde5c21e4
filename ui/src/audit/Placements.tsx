import { FileText, Pin } from "lucide-react";
import { Link } from "wouter";
import { useCategoriesEver } from "../categories/queries";
import { DownloadCsv } from "../kit/Download";
import { DateInput, Select } from "../kit/fields";
import { Content, Page } from "../kit/Page";
import { Empty, QueryLoader, ShowMoreList } from "../kit/states";
import { buildUrl } from "../lib/url";
import { PlacementTable, Totals } from "./PlacementTable";
import { usePlacements } from "./usePlacements";

export function PlacementsPage() {
  const { params, setParams, query, placements } = usePlacements();
  const { brand, category } = params;
  const brands = [...(placements.data?.brands ?? []), brand ?? []].flat();
  const categories = useCategoriesEver().map(({ id, label }) => [id, label] as const);
  const bind = (name: keyof typeof params) => ({
    value: params[name] ?? "",
    onChange: ({ target }: { target: { value: string } }) => setParams({ [name]: target.value }),
  });
  return (
    <Page title="Placements" note="Each pin as booked, and how much of it shoppers got">
      <div className="toolbar">
        <Select
          label="Brand"
          blank="All brands"
          options={Object.fromEntries(brands.map((name) => [name, name]))}
          {...bind("brand")}
        />
        <Select
          label="Category"
          blank="All categories"
          options={{ ...(category && { [category]: category }), ...Object.fromEntries(categories) }}
          {...bind("category")}
        />
        <DateInput label="From" required {...bind("first")} />
        <DateInput label="To" required {...bind("last")} />
        <span className="grow" />
        <DownloadCsv path="/v1/placements" query={query} />
        <Link className="button primary" href={buildUrl("/placements/statement", params)}>
          <FileText />
          Statement
        </Link>
      </div>
      <Content>
        <QueryLoader query={placements}>
          {({ items }) => (
            <ShowMoreList
              items={items}
              size={200}
              empty={<Empty icon={Pin} title="Nothing was pinned in this period" />}
            >
              {(shown) => (
                <>
                  <Totals items={items} />
                  <PlacementTable items={shown} />
                </>
              )}
            </ShowMoreList>
          )}
        </QueryLoader>
      </Content>
    </Page>
  );
}
