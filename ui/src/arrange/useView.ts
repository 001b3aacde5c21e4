import { useState } from "react";
import { useChoices } from "../lib/address";
import { useDebounced } from "../lib/useDebounced";
import type { Layout } from "../shelf/geometry";

type Order = "curated" | "served";

/** How a person has chosen to look at an order. */
export function useView() {
  const [{ order = "curated", find = "" }, choose] = useChoices<{ order: Order; find: string }>();
  const [layout, setLayout] = useState<Layout>(() =>
    localStorage.getItem("layout") === "list" ? "list" : "grid",
  );
  const [text, setText] = useState(find);
  const settled = useDebounced(text.trim());
  const served = order === "served";

  // Only the curated order can be searched, so choosing one of the two leaves the other.
  return {
    order,
    layout,
    text,
    filter: { served, q: (!served && settled) || undefined },
    isTyping: settled !== text.trim(),
    setText: (next: string) => {
      setText(next);
      if (served) choose({ order: undefined });
    },
    setOrder: (next: Order) => {
      choose({ order: next === "served" ? next : undefined });
      if (next === "served") setText("");
    },
    setLayout: (next: Layout) => {
      localStorage.setItem("layout", next);
      setLayout(next);
    },
  };
}

export type View = ReturnType<typeof useView>;
