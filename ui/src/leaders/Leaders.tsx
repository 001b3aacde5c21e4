/**
 * What sold, and what had the best places, for the shop or one category.
 *
 * `Leaders` reads the view, metric and period from the URL. It passes them as a `Ranking` to the bar
 * chart, `Risers` and `RankingTable`, or else to `Exposure`. Each reads its own rows, and the event
 * feed refetches them when signals arrive. `useWeekSales` supplies the sales figure on the order
 * editor's cards.
 */
import { Trophy } from "lucide-react";
import { Redirect, useSearch } from "wouter";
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
import { Exposure } from "./Exposure";
import { useLeaders, useMetrics, type Ranking } from "./queries";
import { Risers } from "./Risers";
import { RankingTable } from "./RankingTable";
import { describePrevious, FIGURES, metricOptions, nameOf } from "./labels";
import "./leaders.css";

const MAX_BARS = 10;

const VIEWS = { ranking: "Ranking", exposure: "Exposure" };

type LeaderParams = {
  show: keyof typeof VIEWS;
  metric: string;
  period: Span;
  by: Schemas["Figure"];
  date: string;
};

export function LeadersPage() {
  return (
    <Page title="Leaders" note="The whole shop. Each category has a tab with its own.">
      <Leaders />
    </Page>
  );
}

/** Exposure had a page of its own, and people have shared links to it. */
export function ToExposure({ path }: { path: string }) {
  return <Redirect to={`${path}?show=exposure&${useSearch()}`} replace />;
}

export function Leaders({ category }: { category?: string }) {
  return (
    <QueryLoader query={useMetrics()}>
      {(metrics) => <Views {...{ category, metrics }} />}
    </QueryLoader>
  );
}

function Views({ category, metrics }: { category?: string; metrics: string[] }) {
  const [params, setParams] = useQueryParams<LeaderParams>({
    show: oneOf(VIEWS),
    period: oneOf(SPANS),
    date: validateDate,
    by: oneOf(FIGURES),
  });
  const { show = "ranking", period = "week", date, by = "total" } = params;
  const metric = metrics.length > 0 ? (params.metric ?? metrics[0]) : undefined;
  const controls = (
    <>
      <Segmented
        label="Show"
        options={VIEWS}
        value={show}
        onChange={(next) => setParams({ show: next })}
      />
      <PeriodPicker {...{ period, date }} options={SPANS} onChange={setParams} />
      {metric && (
        <Select
          label="Metric"
          options={metricOptions(metrics)}
          value={metric}
          onChange={(event) => setParams({ metric: event.target.value })}
        />
      )}
    </>
  );
  if (show === "exposure") {
    return <Exposure {...{ category, metric, period, date }}>{controls}</Exposure>;
  }

  const days = daysIn(period);
  const span = days ? { days } : { period: period as Schemas["Interval"] };
  const ranking = { category, ...span, date: period === "all" ? undefined : date };
  return (
    <>
      <div className="toolbar">{controls}</div>
      <Content>
        {metric ? (
          <Rankings {...{ ranking, metric, by }} onRankBy={(next) => setParams({ by: next })} />
        ) : (
          <Empty icon={Trophy} title="No sales or views yet">
            Bestsellers and risers show here once your shop sends Endcap its figures, or you import
            its export of orders.
          </Empty>
        )}
      </Content>
    </>
  );
}

interface RankingsProps {
  ranking: Ranking;
  metric: string;
  by: Schemas["Figure"];
  onRankBy: (by: Schemas["Figure"]) => void;
}

function Rankings({ metric, by, onRankBy, ...props }: RankingsProps) {
  const ranking = { ...props.ranking, metric };
  const hasPrevious = ranking.period !== "all";
  return (
    <QueryLoader query={useLeaders({ ...ranking, limit: MAX_BARS })}>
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
                  <Segmented label="Rank by" options={FIGURES} value={by} onChange={onRankBy} />
                )}
              </div>
              <RankingTable ranking={{ ...ranking, by: hasPrevious ? by : "total" }} />
            </section>
          </>
        )
      }
    </QueryLoader>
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
