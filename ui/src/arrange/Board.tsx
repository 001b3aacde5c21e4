import { useId, type KeyboardEvent, type MouseEvent, type ReactNode } from "react";
import type { CardProps } from "../shelf/Card";
import { ShelfView } from "../shelf/ShelfView";
import type { Item, ShelfRow } from "../shelf/source";
import type { Shelf } from "../shelf/useShelf";
import { DragPreview } from "./DragPreview";
import { nudgePlace } from "./places";
import { useDrag } from "./useDrag";
import type { Editor } from "./useEditor";
import type { Selection } from "./useSelection";

interface Props {
  shelf: Shelf;
  selection: Selection;
  editor: Editor;
  isEditable: boolean;
  empty: ReactNode;
  decorate: (item: Item) => Pick<CardProps, "badge" | "figure">;
  onOpen: (item: Item) => void;
}

/** Adds selection, dragging and keyboard navigation to a shelf. */
export function Board({ shelf, selection, editor, isEditable, empty, decorate, onOpen }: Props) {
  const { drag, startDrag } = useDrag(shelf, editor);
  const { geometry, scrollIntoView, start, end } = shelf.viewport;
  const { cursor } = selection;
  const prefix = useId();
  const elementId = (item: Item) => `${prefix}-${encodeURIComponent(item.id)}`;
  const current = cursor >= start && cursor < end ? shelf.at(cursor)?.item : undefined;

  function nudge(by: number) {
    const { items } = selection;
    const to = items.length > 0 && nudgePlace(shelf.rows, items, by);
    if (!to) return;
    editor.perform({ ops: [{ op: "move", products: items.map((item) => item.id), to }], items });
    scrollIntoView(selection.clamp(cursor + by));
  }

  function onKeyDown(event: KeyboardEvent) {
    const by = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -geometry.columns,
      ArrowDown: geometry.columns,
      PageUp: -geometry.pageSize,
      PageDown: geometry.pageSize,
      Home: -shelf.total,
      End: shelf.total,
    }[event.key];

    if (event.key === " ") selection.toggle(cursor);
    else if (event.key === "Enter" && current) onOpen(current);
    else if (!by) return;
    else if (event.altKey) {
      if (isEditable && event.key.startsWith("Arrow")) nudge(by);
    } else {
      const index = selection.clamp(cursor + by);
      if (event.shiftKey) selection.extendTo(index);
      else if (event.ctrlKey || event.metaKey) selection.moveCursor(index);
      else selection.select(index);
      scrollIntoView(index);
    }
    event.preventDefault();
  }

  function onClick(event: MouseEvent, index: number) {
    if (event.shiftKey) selection.extendTo(index);
    else if (event.ctrlKey || event.metaKey || isTouch(event)) selection.toggle(index);
    else selection.select(index);
  }

  const card = ({ item, index }: ShelfRow) => ({
    ...decorate(item),
    id: elementId(item),
    role: "option",
    "aria-selected": selection.has(item.id),
    "data-cursor": index === cursor || undefined,
    "data-dragging": drag?.items.some(({ id }) => id === item.id) || undefined,
    "data-drop": Object.entries(drag?.to ?? {}).find(([, id]) => id === item.id)?.[0],
    onClick: (event: MouseEvent) => onClick(event, index),
    onDoubleClick: () => onOpen(item),
    onPointerDown: (event: Parameters<typeof startDrag>[0]) => {
      if (isEditable) startDrag(event, selection.has(item.id) ? selection.items : [item]);
    },
  });

  return (
    <>
      <ShelfView
        {...{ shelf, empty, card, onKeyDown }}
        role="listbox"
        aria-label="Products"
        aria-multiselectable
        aria-activedescendant={current && elementId(current)}
      />
      {drag && <DragPreview drag={drag} shelf={shelf} />}
    </>
  );
}

/** A finger has no modifier keys, so each tap adds to the selection. */
const isTouch = ({ nativeEvent }: MouseEvent) =>
  nativeEvent instanceof PointerEvent && nativeEvent.pointerType === "touch";
