import { useState } from "react";
import { aCondition, fromText, isBlank, toText, type Condition } from "../conditions/condition";
import { useQueryParams } from "../lib/url";
import { oneOf } from "../lib/validators";
import { useDebounced } from "../lib/useDebounced";
import type { Layout } from "../shelf/geometry";

export const ORDERS = { curated: "Arranged", served: "As shoppers see it" };

type Order = keyof typeof ORDERS;

/** How a person has chosen to look at an order. The past opens as shoppers had it. */
export function useView(isPast: boolean) {
  const [{ order: chosen, find: text = "", where = "" }, choose] = useQueryParams<{
    order: Order;
    find: string;
    where: string;
  }>({ order: oneOf(ORDERS), where: aCondition });
  const [layout, setLayout] = useState<Layout>(() =>
    localStorage.getItem("layout") === "list" ? "list" : "grid",
  );
  const [isFilterOpen, setFilterOpen] = useState(false);
  const settledWhere = useDebounced(where, 250);
  const settled = useDebounced(text.trim());
  const usual = isPast ? "served" : "curated";
  const order = chosen ?? (text || where ? "curated" : usual);
  const served = order === "served";

  // Only the curated order can be searched, so choosing one of the two leaves the other.
  return {
    order,
    layout,
    text,
    filter: {
      served,
      q: (!served && settled) || undefined,
      where: (!served && settledWhere) || undefined,
    },
    isTyping: settled !== text.trim() || settledWhere !== where,
    condition: fromText(where),
    isFiltering: !served && (isFilterOpen || where !== ""),
    setCondition(next: Condition) {
      setFilterOpen(true);
      choose({ where: isBlank(next) ? undefined : toText(next) });
    },
    setFiltering(isOn: boolean) {
      setFilterOpen(isOn);
      choose({ where: undefined, order: isPast ? "curated" : undefined });
    },
    setText: (find: string) => choose({ find, order: undefined }),
    setOrder: (next: Order) =>
      choose({
        order: next === usual ? undefined : next,
        ...(next === "served" && { find: undefined, where: undefined }),
      }),
    setLayout: (next: Layout) => {
      localStorage.setItem("layout", next);
      setLayout(next);
    },
  };
}

export type View = ReturnType<typeof useView>;
