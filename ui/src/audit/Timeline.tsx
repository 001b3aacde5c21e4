import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, call } from "../api/client";
import type { Schemas } from "../api/types";
import { PositionChart, type Moment } from "../charts/PositionChart";
import { Segmented } from "../kit/Segmented";
import { QueryLoader } from "../kit/states";
import { isInThePast, type Source } from "../shelf/source";
import { actorName } from "./Actor";
import { useMoment } from "./moment";
import { didToIt } from "./tell";

const SPANS = { "7": "Week", "30": "Month", "365": "Year" };
const DAY_MS = 24 * 3600 * 1000;
/** How much of a past view's span comes after its time. */
const AFTERMATH = 0.2;

export function Timeline({ source, product }: { source: Source; product: string }) {
  const [days, setDays] = useState<keyof typeof SPANS>("30");
  const point = useMoment(source);
  const then = point.time === undefined ? undefined : Date.parse(point.time);
  const chart = useQuery({
    queryKey: ["category", source.category, "timeline", product, days, then],
    queryFn: () => readChart(source.category, product, Number(days) * DAY_MS, then),
    enabled: !isInThePast(source) || then !== undefined,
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
        {({ moments, end }) => (
          <PositionChart
            {...{ moments, end }}
            marked={
              then ? { time: then, index: Math.max(0, moments.findLastIndex(isBefore)) } : undefined
            }
          />
        )}
      </QueryLoader>
    </section>
  );
}

/** A span that ends now, or that holds the time `then`. */
async function readChart(id: string, product: string, span: number, then?: number) {
  const to = then && then + span * AFTERMATH < Date.now() ? then + span * AFTERMATH : undefined;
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
  const moments = [{ version: 0, time: start, curated, served }, ...page.items.map(toMoment)];
  while (page.next) {
    page = await read(page.next);
    moments.push(...page.items.map(toMoment));
  }
  // The time before it joined the category is left out.
  const shown = !curated && moments.length > 1 ? moments.slice(1) : moments;
  return { moments: shown, end: Math.max(to ?? Date.now(), then ?? 0) };
}

const toMoment = (item: Schemas["TimelineItem"]): Moment & { version: number } => ({
  version: item.version,
  time: Date.parse(item.at),
  curated: item.position,
  served: item.served_position,
  cause: `${actorName(item)} ${item.action ? didToIt(item.action) : "changed others"}`,
});
