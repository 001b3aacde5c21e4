import {
  ArrowDownToLine,
  ArrowDownWideNarrow,
  ArrowLeftRight,
  ArrowUpToLine,
  ClipboardList,
  Clock,
  Copy,
  CornerDownRight,
  Eye,
  EyeOff,
  Hand,
  ListFilter,
  LockOpen,
  Pin,
  PinOff,
  Plus,
  Redo2,
  Trash2,
  Undo2,
} from "lucide-react";
import { shopManagedMessage } from "../api/explain";
import { isInShopify } from "../shopify/labels";
import type { Category, Op } from "../api/types";
import { MatchingDialog } from "../conditions/MatchingDialog";
import type { Command } from "../kit/Menu";
import { warn } from "../kit/Toasts";
import { AddDialog } from "./dialogs/AddDialog";
import { CopyDialog } from "./dialogs/CopyDialog";
import type { DialogRequest } from "./dialogs/EditDialog";
import { HideDialog } from "./dialogs/HideDialog";
import { HoldDialog } from "./dialogs/HoldDialog";
import { MoveDialog } from "./dialogs/MoveDialog";
import { PasteDialog } from "./dialogs/PasteDialog";
import { PinDialog } from "./dialogs/PinDialog";
import { SortDialog } from "./dialogs/SortDialog";
import { FilteredOutDialog } from "./dialogs/FilteredOutDialog";
import type { Editor } from "./useEditor";
import type { Selection } from "./useSelection";

/** Every way to change an order. The toolbar, the selection bar, the keys and the help share it. */
export function editCommands(
  selection: Selection,
  editor: Editor,
  onOpenDialog: (request: DialogRequest) => void,
  category?: Category,
) {
  const { items } = selection;
  const products = items.map((item) => item.id);
  const [a, b] = products;
  const disabled = items.length === 0;

  const perform = (...ops: Op[]) => editor.perform({ ops, items });
  const openDialog = (Dialog: DialogRequest["Dialog"]) => () => onOpenDialog({ Dialog, items });
  const isPinned = !disabled && items.every((item) => item.pin);
  const isHidden = !disabled && items.every((item) => item.hidden);
  // In a mixed selection, hiding or holding the rest must not take the end from those that have one.
  const unhidden = items.filter((item) => !item.hidden).map((item) => item.id);
  const unheld = items.filter((item) => !item.held);
  const toHold = unheld.length > 0 ? unheld : items.filter((item) => item.held_until);
  const isPushed = isInShopify(category) && category?.push;
  const unlessShopManaged = (run: () => void) =>
    category?.collection
      ? () => warn(shopManagedMessage(category.name, isInShopify(category) ? "Shopify" : undefined))
      : run;

  const onSelection = {
    top: {
      label: "To top",
      icon: ArrowUpToLine,
      keys: ["t"],
      disabled,
      run: () => perform({ op: "move", products, to: "top" }),
    },
    bottom: {
      label: "To bottom",
      icon: ArrowDownToLine,
      keys: ["b"],
      disabled,
      run: () => perform({ op: "move", products, to: "bottom" }),
    },
    move: {
      label: "Move…",
      icon: CornerDownRight,
      keys: ["m"],
      disabled,
      run: openDialog(MoveDialog),
    },
    swap: {
      label: "Swap",
      icon: ArrowLeftRight,
      keys: ["s"],
      disabled: items.length !== 2,
      run: () => a && b && perform({ op: "swap", a, b }),
    },
    pin: {
      label: isPinned ? "Unpin" : "Pin…",
      icon: isPinned ? PinOff : Pin,
      keys: ["p"],
      disabled,
      run: isPinned
        ? () => perform(...products.map((product) => ({ op: "unpin" as const, product })))
        : openDialog(PinDialog),
    },
    hide: {
      label: isHidden ? "Unhide" : isPushed ? "Hide (last in Shopify)" : "Hide",
      icon: isHidden ? Eye : EyeOff,
      keys: ["h"],
      disabled,
      run: () => perform(isHidden ? { op: "show", products } : { op: "hide", products: unhidden }),
    },
    hideUntil: {
      label: "Hide until…",
      icon: Clock,
      keys: ["Shift+h"],
      disabled,
      run: openDialog(HideDialog),
    },
    hold: {
      label: toHold[0]?.held ? "Hold for good" : "Hold in place",
      icon: Hand,
      keys: ["k"],
      disabled: toHold.length === 0,
      run: () => perform({ op: "hold", products: toHold.map((item) => item.id) }),
    },
    holdUntil: {
      label: "Hold until…",
      icon: Clock,
      keys: ["Shift+k"],
      disabled,
      run: openDialog(HoldDialog),
    },
    release: {
      label: "Release",
      icon: LockOpen,
      keys: ["r"],
      disabled: !items.some((item) => item.held),
      run: () => perform({ op: "release", products }),
    },
    remove: {
      label: "Remove from category",
      icon: Trash2,
      keys: ["Delete", "Mod+Backspace"],
      disabled,
      run: unlessShopManaged(() => {
        perform({ op: "remove", products });
        selection.clear();
      }),
    },
  } satisfies Record<string, Command>;

  for (const command of selection.filteredOut.length > 0 ? Object.values(onSelection) : []) {
    const original = { ...command };
    command.run = openDialog(({ onClose }) => (
      <FilteredOutDialog command={original} filteredOut={selection.filteredOut} onClose={onClose} />
    ));
  }

  return {
    ...onSelection,
    add: {
      label: "Add products",
      icon: Plus,
      keys: ["a"],
      run: unlessShopManaged(openDialog(AddDialog)),
    },
    paste: { label: "Paste SKUs…", icon: ClipboardList, keys: ["v"], run: openDialog(PasteDialog) },
    matching: {
      label: "All that match…",
      icon: ListFilter,
      keys: ["e"],
      run: openDialog(MatchingDialog),
    },
    sort: { label: "Sort…", icon: ArrowDownWideNarrow, keys: ["o"], run: openDialog(SortDialog) },
    copy: { label: "Copy an order…", icon: Copy, keys: ["c"], run: openDialog(CopyDialog) },
    undo: { label: "Undo", icon: Undo2, keys: ["Mod+z"], repeats: true, run: editor.undo },
    redo: {
      label: "Redo",
      icon: Redo2,
      keys: ["Mod+Shift+z", "Mod+y"],
      repeats: true,
      run: editor.redo,
    },
  } satisfies Record<string, Command>;
}

export type EditCommands = ReturnType<typeof editCommands>;
