import { useState } from "react";
import { explain } from "../api/explain";
import { announce, warn } from "../kit/Notices";
import { formatNumber } from "../lib/text";
import { MAX_STRETCH, narrowingOf, readStretch, type Item } from "../shelf/source";
import type { Shelf } from "../shelf/useShelf";

/** It stays with its product when the order changes, and at its index once that is out of reach. */
interface Spot {
  id?: string;
  index: number;
}

/** The selected products, and the keyboard's cursor. Both outlast scrolling and filtering. */
export function useSelection(shelf: Shelf) {
  const q = narrowingOf(shelf.source);
  // Each with the search and filter under which it was chosen.
  const [chosen, choose] = useState<{ item: Item; q?: string }[]>([]);
  const setChosen = (items: Item[]) => choose(items.map((item) => ({ item, q })));
  const [cursorSpot, setCursor] = useState<Spot>({ index: 0 });
  const [originSpot, setOrigin] = useState<Spot>({ index: 0 });

  const clamp = (index: number) => Math.max(0, Math.min(index, shelf.total - 1));
  const locate = ({ id, index }: Spot) => shelf.find(id)?.index ?? clamp(index);
  const spot = (index: number) => ({ id: shelf.at(index)?.item.id, index });
  const held = new Map(shelf.rows.map(({ item }) => [item.id, item]));
  const items = chosen.map(({ item }) => held.get(item.id) ?? item);
  const isShown = (id: string) => held.has(id) && !shelf.query.isPlaceholderData;
  const ids = new Set(items.map((item) => item.id));

  function selectRange(first: number, last: number) {
    const length = Math.min(last - first + 1, MAX_STRETCH);
    if (last - first >= MAX_STRETCH) announce(`Selected the first ${formatNumber(length)}`);
    const rows = shelf.rows.filter(({ index }) => index >= first && index < first + length);
    if (rows.length === length) return setChosen(rows.map((row) => row.item));
    readStretch(shelf.source, first, length).then(
      (stretch) => setChosen(stretch.rows.map((row) => row.item)),
      (error) => warn(explain(error)),
    );
  }

  function point(index: number) {
    setCursor(spot(index));
    setOrigin(spot(index));
  }

  return {
    /** Top first. */
    items: items.sort((a, b) => a.position - b.position),
    /** Those that the search or the filter leaves out. */
    unseen: chosen
      .filter((one) => q && one.q !== q && !isShown(one.item.id))
      .map(({ item }) => item),
    has: (id: string) => ids.has(id),
    cursor: locate(cursorSpot),
    clamp,
    point,
    clear: () => setChosen([]),
    selectAll: () => selectRange(0, shelf.total - 1),

    select(index: number) {
      point(index);
      selectRange(index, index);
    },

    extendTo(index: number) {
      const origin = locate(originSpot);
      setCursor(spot(index));
      selectRange(Math.min(origin, index), Math.max(origin, index));
    },

    toggle(index: number) {
      const item = shelf.at(index)?.item;
      if (!item) return;
      point(index);
      const others = chosen.filter((one) => one.item.id !== item.id);
      choose(ids.has(item.id) ? others : [...others, { item, q }]);
    },
  };
}

export type Selection = ReturnType<typeof useSelection>;
