/**
 * Rankings of products by sales or another metric, for the shop or one category.
 *
 * `Leaders` reads the metric and period from the URL, and passes them as a `Ranking` to the bar
 * chart, `Risers` and `RankingTable`. Each reads its own rows through `queries.ts`, and the event
 * feed refetches them when signals arrive. `useWeekSales` supplies the sales figure on the order
 * editor's cards.
 */
import { Trophy } from "lucide-react";
import type { Schemas } from "../api/types";
import { BarChart } from "../charts/BarChart";
import { Select } from "../kit/fields";
import { Content, Page } from "../kit/Page";
import { daysIn, PeriodPicker, SPANS, type Span } from "../kit/PeriodPicker";
import { Segmented } from "../kit/Segmented";
import { Empty, QueryLoader } from "../kit/states";
import { useQueryParams } from "../lib/url";
import { validateDate, oneOf } from "../lib/validators";
import { capitalize, formatNumber } from "../lib/text";
import { formatDateRange } from "../lib/time";
import { useLeaders, useMetrics, type Ranking } from "./queries";
import { Risers } from "./Risers";
import { RankingTable } from "./RankingTable";
import { describePrevious, FIGURES, metricOptions, nameOf } from "./labels";
import "./leaders.css";

const MAX_BARS = 10;

type LeaderParams = { metric: string; period: Span; by: Schemas["Figure"]; date: string };

export function LeadersPage() {
  return (
    <Page title="Leaders" note="The whole shop. Each category has a tab with its own.">
      <Leaders />
    </Page>
  );
}

export function Leaders({ category }: { category?: string }) {
  return (
    <QueryLoader query={useMetrics()}>
      {(metrics) =>
        metrics.length > 0 ? (
          <Rankings {...{ category, metrics }} />
        ) : (
          <Empty icon={Trophy} title="No sales or views yet">
            Bestsellers and risers show here once your shop sends Endcap its figures.
          </Empty>
        )
      }
    </QueryLoader>
  );
}

function Rankings({ category, metrics }: { category?: string; metrics: string[] }) {
  const [params, setParams] = useQueryParams<LeaderParams>({
    period: oneOf(SPANS),
    date: validateDate,
    by: oneOf(FIGURES),
  });
  const { metric = metrics[0]!, period = "week", date, by = "total" } = params;
  const hasPrevious = period !== "all";
  const days = daysIn(period);
  const span = days ? { days } : { period: period as Schemas["Interval"] };
  const ranking: Ranking = { category, metric, ...span, date: hasPrevious ? date : undefined };
  const top = useLeaders({ ...ranking, limit: MAX_BARS });

  return (
    <>
      <div className="toolbar">
        <PeriodPicker {...{ period, date }} options={SPANS} onChange={setParams} />
        <Select
          label="Metric"
          options={metricOptions(metrics)}
          value={metric}
          onChange={(event) => setParams({ metric: event.target.value })}
        />
      </div>
      <Content>
        <QueryLoader query={top}>
          {(page) =>
            page.items.length === 0 ? (
              <Empty icon={Trophy} title={`No ${metric} in this period`} />
            ) : (
              <>
                <div className="leader-panels">
                  <LeadersChart {...{ metric, ranking, page }} />
                  {hasPrevious && <Risers ranking={ranking} />}
                </div>
                <section>
                  <div className="row">
                    <h2 className="grow">Ranking</h2>
                    {hasPrevious && (
                      <Segmented
                        label="Rank by"
                        options={FIGURES}
                        value={by}
                        onChange={(next) => setParams({ by: next })}
                      />
                    )}
                  </div>
                  <RankingTable ranking={{ ...ranking, by: hasPrevious ? by : "total" }} />
                </section>
              </>
            )
          }
        </QueryLoader>
      </Content>
    </>
  );
}

function LeadersChart({
  metric,
  ranking,
  page,
}: {
  metric: string;
  ranking: Ranking;
  page: Schemas["Trends"];
}) {
  const { from, to, items } = page;
  return (
    <BarChart
      title={`${capitalize(metric)}, ${from && to ? formatDateRange(from, to) : "all time"}`}
      note={from ? capitalize(describePrevious(ranking, page)) : undefined}
      bars={items.map((trend) => ({
        label: nameOf(trend),
        value: Number(trend.total),
        text: formatNumber(trend.total ?? 0),
        before: from ? Number(trend.previous) : undefined,
      }))}
    />
  );
}
