import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, call } from "../api/client";
import type { Schemas } from "../api/types";
import { PositionChart, type ChartPoint } from "../charts/PositionChart";
import { Segmented } from "../kit/Segmented";
import { QueryLoader } from "../kit/states";
import { isInThePast, type ShelfSource } from "../shelf/source";
import { actorName } from "./Actor";
import { useMoment } from "./moment";
import { describeAction } from "./describeChange";

const SPANS = { "7": "Week", "30": "Month", "365": "Year" };
const DAY_MS = 24 * 3600 * 1000;
/** In a past view, this fraction of the chart comes after the viewed time. */
const TRAILING_FRACTION = 0.2;

export function Timeline({ source, product }: { source: ShelfSource; product: string }) {
  const [days, setDays] = useState<keyof typeof SPANS>("30");
  const point = useMoment(source);
  const viewedTime = point.time === undefined ? undefined : Date.parse(point.time);
  const chart = useQuery({
    queryKey: ["category", source.category, "timeline", product, days, viewedTime],
    queryFn: () => readChart(source.category, product, Number(days) * DAY_MS, viewedTime),
    enabled: !isInThePast(source) || viewedTime !== undefined,
    placeholderData: keepPreviousData,
  });
  const isBefore = ({ version }: { version: number }) => version <= (point.data?.version ?? 0);
  return (
    <section>
      <div className="row">
        <h3 className="grow">Position over time</h3>
        <Segmented label="Span" options={SPANS} value={days} onChange={setDays} />
      </div>
      <QueryLoader query={chart}>
        {({ points, end }) => (
          <PositionChart
            {...{ points, end }}
            marked={
              viewedTime
                ? { time: viewedTime, index: Math.max(0, points.findLastIndex(isBefore)) }
                : undefined
            }
          />
        )}
      </QueryLoader>
    </section>
  );
}

/** Reads the positions over a span that ends now, or that contains `viewedTime`. */
async function readChart(id: string, product: string, span: number, viewedTime?: number) {
  const to =
    viewedTime && viewedTime + span * TRAILING_FRACTION < Date.now()
      ? viewedTime + span * TRAILING_FRACTION
      : undefined;
  const start = (to ?? Date.now()) - span;
  const query = { from: new Date(start).toJSON(), to: to ? new Date(to).toJSON() : undefined };
  const read = (cursor?: string) =>
    call(
      api.GET("/v1/categories/{id}/products/{product}/timeline", {
        params: { path: { id, product }, query: { ...query, cursor, limit: 1000 } },
      }),
    );
  let page = await read();
  const { initial_position: curated, initial_served_position: served } = page;
  const points = [{ version: 0, time: start, curated, served }, ...page.items.map(toChartPoint)];
  while (page.next) {
    page = await read(page.next);
    points.push(...page.items.map(toChartPoint));
  }
  // Omit the time before the product joined the category.
  const shown = !curated && points.length > 1 ? points.slice(1) : points;
  return { points: shown, end: Math.max(to ?? Date.now(), viewedTime ?? 0) };
}

function describeCause({ action, away }: Schemas["TimelineItem"]): string {
  if (away) return "sent it away";
  return action ? describeAction(action) : "changed others";
}

const toChartPoint = (item: Schemas["TimelineItem"]): ChartPoint & { version: number } => ({
  version: item.version,
  time: Date.parse(item.at),
  curated: item.position,
  served: item.served_position,
  cause: `${actorName(item)} ${describeCause(item)}`,
});
