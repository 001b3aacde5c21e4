import { useState } from "react";
import { useChoices } from "../lib/address";
import { oneOf } from "../lib/checks";
import { useDebounced } from "../lib/useDebounced";
import type { Layout } from "../shelf/geometry";

export const ORDERS = { curated: "Arranged", served: "As shoppers see it" };

type Order = keyof typeof ORDERS;

/** How a person has chosen to look at an order. */
export function useView() {
  const [{ order = "curated", find: text = "" }, choose] = useChoices<{
    order: Order;
    find: string;
  }>({ order: oneOf(ORDERS) });
  const [layout, setLayout] = useState<Layout>(() =>
    localStorage.getItem("layout") === "list" ? "list" : "grid",
  );
  const settled = useDebounced(text.trim());
  const served = order === "served";

  // Only the curated order can be searched, so choosing one of the two leaves the other.
  return {
    order,
    layout,
    text,
    filter: { served, q: (!served && settled) || undefined },
    isTyping: settled !== text.trim(),
    setText: (find: string) => choose({ find, order: undefined }),
    setOrder: (next: Order) =>
      choose(next === "served" ? { order: next, find: undefined } : { order: undefined }),
    setLayout: (next: Layout) => {
      localStorage.setItem("layout", next);
      setLayout(next);
    },
  };
}

export type View = ReturnType<typeof useView>;
