import { useState } from "react";
import { explain } from "../api/explain";
import { announce, warn } from "../kit/Toasts";
import { formatNumber } from "../lib/text";
import { useMembers } from "../shelf/members";
import { MAX_SLICE, filterKeyOf, readSlice, type Item } from "../shelf/source";
import type { Shelf } from "../shelf/useShelf";

/** The cursor follows the product `id`, and falls back to `index` if that is not loaded. */
interface CursorPosition {
  id?: string;
  index: number;
}

/** The selected products, and the keyboard's cursor. Both outlast scrolling and filtering. */
export function useSelection(shelf: Shelf) {
  const q = filterKeyOf(shelf.source);
  // Each item records the search and filter under which it was selected.
  const [selected, setSelected] = useState<{ item: Item; q?: string }[]>([]);
  const selectItems = (items: Item[]) => setSelected(items.map((item) => ({ item, q })));
  const [cursorPosition, setCursor] = useState<CursorPosition>({ index: 0 });
  const [originPosition, setOrigin] = useState<CursorPosition>({ index: 0 });

  const clamp = (index: number) => Math.max(0, Math.min(index, shelf.total - 1));
  const locate = ({ id, index }: CursorPosition) => shelf.find(id)?.index ?? clamp(index);
  const cursorAt = (index: number) => ({ id: shelf.at(index)?.item.id, index });
  const loadedById = new Map(shelf.rows.map(({ item }) => [item.id, item]));
  // The shelf holds only the rows near the screen, so the other products are looked up.
  const isAllLoaded = selected.every(({ item }) => loadedById.has(item.id));
  const members = useMembers(shelf.source, isAllLoaded ? [] : selected.map(({ item }) => item.id));
  const current = selected.flatMap((one) => {
    const item = loadedById.get(one.item.id) ?? (members ? members.get(one.item.id) : one.item);
    return item ? { ...one, item } : [];
  });
  if (selected.some(({ item }, nth) => item !== current[nth]?.item)) setSelected(current);

  const items = current.map(({ item }) => item);
  const isShown = (id: string) => loadedById.has(id) && !shelf.query.isPlaceholderData;
  const ids = new Set(items.map((item) => item.id));

  function selectRange(first: number, last: number) {
    const length = Math.min(last - first + 1, MAX_SLICE);
    if (last - first >= MAX_SLICE) announce(`Selected the first ${formatNumber(length)}`);
    const rows = shelf.rows.filter(({ index }) => index >= first && index < first + length);
    if (rows.length === length) return selectItems(rows.map((row) => row.item));
    readSlice(shelf.source, first, length).then(
      (slice) => selectItems(slice.rows.map((row) => row.item)),
      (error) => warn(explain(error)),
    );
  }

  function moveCursor(index: number) {
    setCursor(cursorAt(index));
    setOrigin(cursorAt(index));
  }

  return {
    /** The selected products, in position order. */
    items: items.sort((a, b) => a.position - b.position),
    /** The selected products that the current search or filter hides. */
    filteredOut: selected
      .filter((one) => q && one.q !== q && !isShown(one.item.id))
      .map(({ item }) => item),
    has: (id: string) => ids.has(id),
    cursor: locate(cursorPosition),
    clamp,
    moveCursor,
    clear: () => selectItems([]),
    selectAll: () => selectRange(0, shelf.total - 1),

    select(index: number) {
      moveCursor(index);
      selectRange(index, index);
    },

    extendTo(index: number) {
      const origin = locate(originPosition);
      setCursor(cursorAt(index));
      selectRange(Math.min(origin, index), Math.max(origin, index));
    },

    toggle(index: number) {
      const item = shelf.at(index)?.item;
      if (!item) return;
      moveCursor(index);
      const others = selected.filter((one) => one.item.id !== item.id);
      setSelected(ids.has(item.id) ? others : [...others, { item, q }]);
    },
  };
}

export type Selection = ReturnType<typeof useSelection>;
