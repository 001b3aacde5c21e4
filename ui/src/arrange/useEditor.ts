import { useState } from "react";
import { explain } from "../api/explain";
import type { Op } from "../api/types";
import { enqueue } from "../api/writes";
import { announce, warn } from "../kit/Notices";
import { formatNumber } from "../lib/text";
import { useSession } from "../session/session";
import type { Item } from "../shelf/source";
import type { Shelf } from "../shelf/useShelf";
import { describeOp } from "./describe";
import { foresee } from "./foresee";
import { journalOf } from "./journal";
import { useUndo } from "./useUndo";

export interface Edit {
  ops: Op[];
  /** Products that the operations name, in case they are not on screen. */
  items?: Item[];
  /** The version that was on screen when the person set about it; by default, the one now. */
  seen?: number;
}

/** The one way in which the back office changes an order. */
export function useEditor(shelf: Shelf) {
  const journal = journalOf(useSession().name, shelf.source);
  const [reason, setReason] = useState("");
  const nameOnShelf = (id: string) => shelf.find(id)?.item.name ?? id;
  const steps = useUndo(journal.stacks, nameOnShelf);

  /** Shows the edit at once, and saves it in its turn. If refused, it goes back and this throws. */
  async function submit({ ops, items = [], seen = shelf.version }: Edit) {
    const nameOf = (id: string) => items.find((item) => item.id === id)?.name ?? nameOnShelf(id);
    const foreseen = shelf.foresee((stretch) =>
      ops.reduce((next, op) => foresee(next, op, items, Boolean(shelf.source.q)), stretch),
    );
    const describe = (op: Op) => {
      const isBeside = op.op === "move" && typeof op.to === "object" && !("position" in op.to);
      const row = isBeside && foreseen?.rows.find(({ item }) => item.id === op.products[0]);
      const position = row ? `, to position ${formatNumber(row.item.position)}` : "";
      return describeOp(op, nameOf) + position;
    };
    const label = ops.slice(0, 2).map(describe).join(". ") + (ops.length > 2 ? ", and more" : "");

    warn(null);
    await enqueue(async () => {
      const reverse = await journal.write({ ops, seen, reason: reason.trim() || undefined });
      if (reverse) steps.remember({ label, reverse });
      announce(reverse ? label : "The order is like that already");
    }).catch((error) => {
      throw new Error(explain(error, nameOf));
    });
  }

  return {
    ...steps,
    reason,
    setReason,
    submit,
    /** For an edit with no form of its own to show a refusal in. */
    perform: (edit: Edit) => void submit(edit).catch((error: Error) => warn(error.message)),
  };
}

export type Editor = ReturnType<typeof useEditor>;
