import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, call } from "../api/client";
import type { Schemas } from "../api/types";
import { PositionChart, type Moment } from "../charts/PositionChart";
import { Segmented } from "../kit/Segmented";
import { Loaded } from "../kit/states";
import { addPeriods, fromInput, today } from "../lib/time";
import { didToIt } from "./tell";

const SPANS = { "7": "Week", "30": "Month", "365": "Year" };

interface Props {
  category: string;
  product: string;
}

export function Timeline({ category, product }: Props) {
  const [days, setDays] = useState<keyof typeof SPANS>("30");
  const from = fromInput(addPeriods(today(), -Number(days), "day"))!;
  const moments = useQuery({
    queryKey: ["category", category, "timeline", product, from],
    queryFn: () => readMoments({ category, product }, from),
    placeholderData: keepPreviousData,
  });
  return (
    <section>
      <div className="row">
        <h3 className="grow">Position over time</h3>
        <Segmented label="Span" options={SPANS} value={days} onChange={setDays} />
      </div>
      <Loaded query={moments}>
        {(data) => (
          <PositionChart moments={data} end={moments.dataUpdatedAt || data.at(-1)!.time} />
        )}
      </Loaded>
    </section>
  );
}

async function readMoments({ category: id, product }: Props, from: string): Promise<Moment[]> {
  const read = (cursor?: string) =>
    call(
      api.GET("/v1/categories/{id}/products/{product}/timeline", {
        params: { path: { id, product }, query: { from, cursor, limit: 1000 } },
      }),
    );
  let page = await read();
  const { initial_position: curated, initial_served_position: served } = page;
  const moments = [{ time: Date.parse(from), curated, served }, ...page.items.map(toMoment)];
  while (page.next) {
    page = await read(page.next);
    moments.push(...page.items.map(toMoment));
  }
  // The time before it joined the category is left out.
  return !curated && moments.length > 1 ? moments.slice(1) : moments;
}

const toMoment = (item: Schemas["TimelineItem"]): Moment => ({
  time: Date.parse(item.at),
  curated: item.position,
  served: item.served_position,
  cause: item.action ? `${item.actor} ${didToIt(item.action)}` : `${item.actor} changed others`,
});
