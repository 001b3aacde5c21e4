import type { ReactNode } from "react";
import { formatDay } from "../lib/time";

interface Props<Item> {
  items: Item[];
  time: (item: Item) => string;
  children: (item: Item) => ReactNode;
}

export function ByDay<Item>({ items, time, children }: Props<Item>) {
  return [...Map.groupBy(items, (item) => formatDay(time(item)))].map(([day, ofDay]) => (
    <section key={day} className="day">
      <h2>{day}</h2>
      <ol>{ofDay.map(children)}</ol>
    </section>
  ));
}
