import { useState } from "react";
import {
  validateCondition,
  parseCondition,
  isBlank,
  toStableJson,
  type Condition,
} from "../conditions/condition";
import { useQueryParams } from "../lib/url";
import { oneOf } from "../lib/validators";
import { useDebounced } from "../lib/useDebounced";
import type { Layout } from "../shelf/geometry";
import { isInThePast, type ShelfSource } from "../shelf/source";

export const ORDERS = { curated: "Arranged", served: "As shoppers see it" };

type ViewOrder = keyof typeof ORDERS;

/** Tracks the order, market, search, filter and layout. Past views default to the served order. */
export function useView(source: ShelfSource) {
  const isPast = isInThePast(source);
  const [{ order: chosen, market, find: text = "", where = "" }, setParams] = useQueryParams<{
    order: ViewOrder;
    market: string;
    find: string;
    where: string;
  }>({ order: oneOf(ORDERS), where: validateCondition });
  const [layout, setLayout] = useState<Layout>(() =>
    localStorage.getItem("layout") === "list" ? "list" : "grid",
  );
  const [isFilterOpen, setFilterOpen] = useState(false);
  const debouncedWhere = useDebounced(where, 250);
  const debouncedText = useDebounced(text.trim());
  const defaultOrder = isPast ? "served" : "curated";
  const order = chosen ?? (text || where ? "curated" : defaultOrder);
  const served = order === "served";
  const takesMarket = served && !source.plan;

  // Only the curated order can be searched, so a search and the served order clear each other.
  return {
    order,
    layout,
    text,
    takesMarket,
    filter: {
      served,
      market: takesMarket ? market : undefined,
      q: (!served && debouncedText) || undefined,
      where: (!served && debouncedWhere) || undefined,
    },
    isTyping: debouncedText !== text.trim() || debouncedWhere !== where,
    condition: parseCondition(where),
    isFiltering: !served && (isFilterOpen || where !== ""),
    setCondition(next: Condition) {
      setFilterOpen(true);
      setParams({ where: isBlank(next) ? undefined : toStableJson(next) });
    },
    setFiltering(isOn: boolean) {
      setFilterOpen(isOn);
      setParams({ where: undefined, order: isPast ? "curated" : undefined });
    },
    setText: (find: string) => setParams({ find, order: undefined }),
    setMarket: (next?: string) => setParams({ market: next }),
    setOrder: (next: ViewOrder) =>
      setParams({
        order: next === defaultOrder ? undefined : next,
        ...(next === "served" && { find: undefined, where: undefined }),
      }),
    setLayout: (next: Layout) => {
      localStorage.setItem("layout", next);
      setLayout(next);
    },
  };
}

export type View = ReturnType<typeof useView>;
