import { Sun } from "lucide-react";
import { useState } from "react";
import { api, call } from "../api/client";
import type { QueryOf, Schemas } from "../api/types";
import { useInfiniteList } from "../api/useInfiniteList";
import { BarChart, type Bar } from "../charts/BarChart";
import { Badge } from "../kit/Badge";
import { DownloadCsv } from "../kit/Download";
import { Select } from "../kit/fields";
import { Content, Page } from "../kit/Page";
import { PeriodPicker, PERIODS } from "../kit/PeriodPicker";
import { Empty, InfiniteList } from "../kit/states";
import { Table } from "../kit/Table";
import { categoryPath, useQueryParams } from "../lib/url";
import { validateDate, validateInteger, oneOf } from "../lib/validators";
import { capitalize } from "../lib/text";
import { daysOf, formatDateRange, formatDuration, today, type Period } from "../lib/time";
import { useCatalog } from "../products/queries";

const TOPS = Object.fromEntries([1, 3, 5, 10, 20, 50, 100].map((top) => [top, `Top ${top}`]));
const MAX_BARS = 10;
const BRAND = /^(brand|vendor|manufacturer)$/i;
const BY_PRODUCT = "-";

type ExposureParams = { top: string; period: Period; date: string; group: string };

export function ExposurePage() {
  return (
    <Page title="Exposure" note="Time in the top of at least one category">
      <Exposure />
    </Page>
  );
}

export function Exposure({ category }: { category?: string }) {
  const [{ top = "10", period = "week", date, group: chosen }, setParams] =
    useQueryParams<ExposureParams>({
      top: validateInteger,
      period: oneOf(PERIODS),
      date: validateDate,
    });
  const read = (query: QueryOf<"/v1/exposure">) =>
    (category
      ? call(api.GET("/v1/categories/{id}/exposure", { params: { path: { id: category }, query } }))
      : call(api.GET("/v1/exposure", { params: { query } }))) as Promise<Schemas["Exposure"]>;
  // The default grouping comes from today's catalog, and the options from the report's period.
  const catalog = useCatalog("").data ?? [];
  const currentAttributes = catalog.flatMap(({ attributes }) => Object.keys(attributes));
  const [periodAttributes, setPeriodAttributes] = useState<string[]>([]);
  // Shop-wide, most top products tie for the whole period, so group by brand by default.
  const defaultGroup = category ? undefined : currentAttributes.find((name) => BRAND.test(name));
  const group = chosen === BY_PRODUCT ? undefined : (chosen ?? defaultGroup);
  const groups = [...periodAttributes, ...(group ? [group] : [])].map((name): [string, string] => [
    name,
    capitalize(name),
  ]);
  const filters = { top: Number(top), period, date, group };
  const exposure = useInfiniteList(["shop", "exposure", category, filters], async (cursor) => {
    const page = await read({ ...filters, cursor });
    setPeriodAttributes(page.attributes);
    return page;
  });
  const path = category ? `/v1${categoryPath(category, "exposure")}` : "/v1/exposure";

  return (
    <>
      <div className="toolbar">
        <PeriodPicker {...{ period, date }} onChange={setParams} />
        <Select
          label="Positions"
          options={TOPS}
          value={top}
          onChange={(event) => setParams({ top: event.target.value })}
        />
        <Select
          label="Sum by"
          options={{ [BY_PRODUCT]: "Product", ...Object.fromEntries(groups) }}
          value={group ?? BY_PRODUCT}
          onChange={(event) => setParams({ group: event.target.value })}
        />
        <DownloadCsv path={path} query={filters} />
      </div>
      <Content>
        <InfiniteList
          list={exposure}
          empty={<Empty icon={Sun} title="Nothing was shown in this period" />}
        >
          {(items) => {
            const rows = items.map((item) => ({
              ...item,
              label: item.name ?? item.id ?? `No ${group}`,
              value: item.seconds,
              text: formatDuration(item.seconds),
            }));
            return (
              <>
                <section>
                  <ExposureChart
                    top={top}
                    days={formatDateRange(...daysOf(date ?? today(), period))}
                    bars={rows}
                  />
                  {group && (
                    <small>
                      Each has the sum of its products' times, which can be longer than the period.
                    </small>
                  )}
                </section>
                <Table
                  label="Exposure"
                  columns={[
                    capitalize(group ?? "product"),
                    group ? "_SKU" : "SKU",
                    "Right now",
                    "#Time in the top",
                  ]}
                >
                  {rows.map(({ id, name, label, text, running }) => (
                    <tr key={id ?? ""}>
                      <td>
                        <strong>{label}</strong>
                      </td>
                      <td className="muted">{name && id}</td>
                      <td>{running && <Badge tone="accent">In the top</Badge>}</td>
                      <td className="number">{text}</td>
                    </tr>
                  ))}
                </Table>
              </>
            );
          }}
        </InfiniteList>
      </Content>
    </>
  );
}

/** Where many tie for the longest time, one bar stands for them all. */
function ExposureChart({ top, days, bars }: { top: string; days: string; bars: Bar[] }) {
  const tied = bars.filter(({ value }) => value === bars[0]?.value);
  const label = tied.length < bars.length ? `Each of ${tied.length}` : "Each one listed";
  const shown =
    tied.length > MAX_BARS / 2 ? [{ ...tied[0]!, label }, ...bars.slice(tied.length)] : bars;
  return <BarChart title={`Longest in the top ${top}, ${days}`} bars={shown.slice(0, MAX_BARS)} />;
}
