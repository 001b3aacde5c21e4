import { Sun } from "lucide-react";
import { useState, type ReactNode } from "react";
import { api, call } from "../api/client";
import type { QueryOf, Schemas } from "../api/types";
import { useInfiniteList } from "../api/useInfiniteList";
import { BarChart, type Bar } from "../charts/BarChart";
import { Badge } from "../kit/Badge";
import { DownloadCsv } from "../kit/Download";
import { Select } from "../kit/fields";
import { Content } from "../kit/Page";
import { daysIn, type Span } from "../kit/PeriodPicker";
import { Empty, InfiniteList } from "../kit/states";
import { Table } from "../kit/Table";
import { categoryPath, useQueryParams } from "../lib/url";
import { validateInteger } from "../lib/validators";
import { capitalize, formatNumber, listSome } from "../lib/text";
import {
  addPeriods,
  daysOf,
  formatDateRange,
  formatDuration,
  fromInput,
  today,
  type Period,
} from "../lib/time";
import { useCatalog } from "../products/queries";

const TOPS = Object.fromEntries([1, 3, 5, 10, 20, 50, 100].map((top) => [top, `Top ${top}`]));
const MAX_BARS = 10;
const MAX_UNSOLD = 7;
const BRAND = /^(brand|vendor|manufacturer)$/i;
const BY_PRODUCT = "-";

type Row = Schemas["ExposureItem"] & Bar;

interface Props {
  category?: string;
  /** Unless the shop has no signals. */
  metric?: string;
  period: Span;
  date?: string;
  /** The page's own controls. */
  children: ReactNode;
}

/** The times that exposure is asked for, and how to name them. They are the ranking's days. */
function timesOf(period: Span, date = today()): [QueryOf<"/v1/exposure">, string] {
  if (period === "all") return [{ from: new Date(0).toISOString() }, "all time"];
  const days = daysIn(period);
  if (!days) {
    const calendar = period as Period;
    return [{ period: calendar, date }, formatDateRange(...daysOf(date, calendar))];
  }
  const first = addPeriods(date, 1 - days, "day");
  const times = { from: fromInput(first), to: fromInput(addPeriods(date, 1, "day")) };
  return [times, formatDateRange(first, date)];
}

/** Time in the top positions, beside what it sold. */
export function Exposure({ category, metric, period, date, children }: Props) {
  const [{ top = "10", group: chosen }, setParams] = useQueryParams<{ top: string; group: string }>(
    { top: validateInteger },
  );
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
  const [times, days] = timesOf(period, date);
  const filters = { top: Number(top), ...times, group, metric };
  // Changes to an order refresh what is under "signals" too.
  const exposure = useInfiniteList(["signals", "exposure", category, filters], async (cursor) => {
    const page = await read({ ...filters, cursor });
    setPeriodAttributes(page.attributes);
    return page;
  });
  const path = category ? `/v1${categoryPath(category, "exposure")}` : "/v1/exposure";

  return (
    <>
      <div className="toolbar">{children}</div>
      <div className="toolbar">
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
        <span className="grow" />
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
                <div className="leader-panels">
                  <ExposureChart top={top} days={days} bars={rows} />
                  {metric && <LeastReturn {...{ metric, rows }} />}
                </div>
                <section>
                  {group && (
                    <small>
                      Each has the sum of its products' times, which can be longer than the period.
                      {metric && ` Its ${metric} are those of the products that were in the top.`}
                    </small>
                  )}
                  <ExposureTable {...{ group, metric, rows }} />
                </section>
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

/** Those that got least for their time, of the ones that had at least half as much as the longest. */
function LeastReturn({ metric, rows }: { metric: string; rows: Row[] }) {
  const rate = ({ total, seconds }: Row) => Number(total) / seconds;
  const long = rows.filter(({ seconds }) => seconds >= rows[0]!.seconds / 2);
  const least = long.toSorted((a, b) => rate(a) - rate(b)).slice(0, MAX_UNSOLD);
  const title = `Least ${metric} for their time`;
  return (
    <section className="panel" aria-label={title}>
      <h2>{title}</h2>
      <ol className="risers">
        {least.map(({ id, label, text, total = "0" }) => (
          <li key={id ?? ""} className="row">
            <span className="grow clip">{label}</span>
            <small className="number">{text}</small>
            <Badge tone={Number(total) > 0 ? "neutral" : "amber"}>{formatNumber(total)}</Badge>
          </li>
        ))}
      </ol>
    </section>
  );
}

function ExposureTable({ group, metric, rows }: { group?: string; metric?: string; rows: Row[] }) {
  const columns = [
    capitalize(group ?? "product"),
    ...(group ? [] : ["SKU"]),
    "Right now",
    "#Time in the top",
    ...(metric ? [`#${capitalize(metric)}`] : []),
  ];
  return (
    <Table label="Exposure" columns={columns}>
      {rows.map(({ id, skus, label, text, running, total = "0" }) => (
        <tr key={id ?? ""}>
          <td>
            <strong>{label}</strong>
          </td>
          {/* A product without variants has its SKU as its ID. */}
          {!group && <td className="muted">{skus.length > 0 ? listSome(skus, 1) : id}</td>}
          <td>{running && <Badge tone="accent">In the top</Badge>}</td>
          <td className="number">{text}</td>
          {metric && <td className="number">{formatNumber(total)}</td>}
        </tr>
      ))}
    </Table>
  );
}
