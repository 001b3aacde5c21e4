import { useRef, useState } from "react";
import { explain } from "../api/explain";
import type { Op } from "../api/types";
import { CancelledError, enqueue } from "../api/writes";
import { useCategoryLabels } from "../categories/queries";
import { announce, warn } from "../kit/Toasts";
import { useSession } from "../session/session";
import { isDrafting, type Item } from "../shelf/source";
import type { Shelf } from "../shelf/useShelf";
import { describeEffect, describeUnchanged, describeWriteResult } from "./describeResult";
import { applyOptimistic } from "./optimistic";
import { withPosition } from "./places";
import { getUndoHistory } from "./undoHistory";
import { useUndo } from "./useUndo";

export interface Edit {
  ops: Op[];
  /** Products that the operations name, in case they are not on screen. */
  items?: Item[];
  /** Other products that the operations refer to. Of some, only the names are known. */
  named?: (Item | Pick<Item, "id" | "name">)[];
  /** The version on screen when the user began the edit. It defaults to the current one. */
  baseVersion?: number;
  /** The toast's second line. By default it says what shoppers now see. */
  detail?: string;
}

/** Applies edits to a shelf's order, with optimistic updates and undo. */
export function useEditor(shelf: Shelf) {
  const { source } = shelf;
  const undoHistory = getUndoHistory(useSession().name, source);
  const [reason, setReason] = useState("");
  const undoControls = useUndo(undoHistory.stacks);
  const category = useCategoryLabels();
  const latestEditId = useRef(0);

  /** Shows the edit at once and queues its write. If that fails, it rolls back and throws. */
  async function submit(edit: Edit) {
    const { items = [], named = [], baseVersion = shelf.version, detail } = edit;
    const known = [...named, ...items, ...shelf.rows.map(({ item }) => item)];
    const members = known.filter((one): one is Item => "position" in one);
    const ops = isDrafting(source) ? edit.ops.map((op) => withPosition(op, members)) : edit.ops;
    const names = {
      category,
      product: (id: string) => known.findLast((one) => one.id === id)?.name ?? id,
    };
    const rollBack = shelf.updateOptimistically((slice, isFiltered) =>
      ops.reduce((next, op) => applyOptimistic(next, op, items, isFiltered), slice),
    );

    warn(null);
    const editId = ++latestEditId.current;
    const label = await enqueue(async () => {
      const written = await undoHistory.write({
        category: source.category,
        ops,
        baseVersion,
        reason: reason.trim() || undefined,
      });
      if (!written) return null;
      const label = describeWriteResult(ops, written, names);
      undoControls.pushUndo({ label, revert: written.revert });
      return label;
    }).catch((error: unknown) => {
      // A refetch does this after other errors, but cannot while offline.
      if (error instanceof CancelledError && editId === latestEditId.current) rollBack();
      throw error;
    });

    // Details need another request, so they are fetched outside the queue and added later.
    if (label) {
      const addDetails = announce(label);
      if (detail) addDetails([detail]);
      else void describeEffect(source, ops).then(addDetails, () => undefined);
    } else {
      const text = await describeUnchanged(source, ops, names).catch(() => "Nothing changed");
      if (editId === latestEditId.current) announce(text);
    }
  }

  return {
    ...undoControls,
    reason,
    setReason,
    submit,
    /** Like `submit`, but shows an error as a toast, for edits that have no form. */
    perform: (edit: Edit) => void submit(edit).catch((error) => warn(explain(error))),
  };
}

export type Editor = ReturnType<typeof useEditor>;
