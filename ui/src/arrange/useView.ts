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
  const implicitOrder = isPast && !text && !where ? "served" : "curated";
  const order = chosen ?? implicitOrder;
  const served = order === "served";
  const takesMarket = served && !source.plan;

  // Only the curated order can be searched. The served order keeps the search for when one returns.
  return {
    order,
    layout,
    text,
    takesMarket,
    isSuspended: served && Boolean(text || where),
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
      setParams({ ...(!isOn && { where: undefined }), order: isPast ? "curated" : undefined });
    },
    setText: (find: string) => setParams({ find, order: undefined }),
    setMarket: (next?: string) => setParams({ market: next }),
    setOrder: (next: ViewOrder) => setParams({ order: next === implicitOrder ? undefined : next }),
    setLayout: (next: Layout) => {
      localStorage.setItem("layout", next);
      setLayout(next);
    },
  };
}

export type View = ReturnType<typeof useView>;
