import { useRef, useState } from "react";
import { explain } from "../api/explain";
import type { Op } from "../api/types";
import { enqueue } from "../api/writes";
import { useCategoryLabels } from "../categories/queries";
import { announce, warn } from "../kit/Notices";
import { useSession } from "../session/session";
import { filterKeyOf, type Item } from "../shelf/source";
import type { Shelf } from "../shelf/useShelf";
import { describeEffect, describeUnchanged, describeWriteResult } from "./describeResult";
import { applyOptimistic } from "./optimistic";
import { getUndoHistory } from "./undoHistory";
import { useUndo } from "./useUndo";

export interface Edit {
  ops: Op[];
  /** Products that the operations name, in case they are not on screen. */
  items?: Item[];
  /** Further products that they name, whose place is not known. */
  named?: Pick<Item, "id" | "name">[];
  /** The version that was on screen when the person set about it; by default, the one now. */
  baseVersion?: number;
}

/** The one way in which the back office changes an order. */
export function useEditor(shelf: Shelf) {
  const { source } = shelf;
  const undoHistory = getUndoHistory(useSession().name, source);
  const [reason, setReason] = useState("");
  const undoControls = useUndo(undoHistory.stacks);
  const category = useCategoryLabels();
  const latestEditId = useRef(0);

  /** Shows the edit at once, and saves it in its turn. If refused, it goes back and this throws. */
  async function submit({ ops, items = [], named = [], baseVersion = shelf.version }: Edit) {
    const known = [...shelf.rows.map(({ item }) => item), ...items, ...named];
    const names = {
      category,
      product: (id: string) => known.find((one) => one.id === id)?.name ?? id,
    };
    shelf.updateOptimistically((slice) =>
      ops.reduce(
        (next, op) => applyOptimistic(next, op, items, Boolean(filterKeyOf(source))),
        slice,
      ),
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
    });

    // What takes another request follows the first word of it, and holds up no later change.
    if (label) {
      const addDetails = announce(label);
      void describeEffect(source, ops).then(addDetails, () => undefined);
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
    /** For an edit with no form of its own to show a refusal in. */
    perform: (edit: Edit) => void submit(edit).catch((error) => warn(explain(error))),
  };
}

export type Editor = ReturnType<typeof useEditor>;
