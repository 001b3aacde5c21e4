import { useRef, useState } from "react";
import { explain } from "../api/explain";
import type { Op } from "../api/types";
import { enqueue } from "../api/writes";
import { useCategoryLabels } from "../categories/queries";
import { announce, warn } from "../kit/Notices";
import { useSession } from "../session/session";
import { narrowingOf, type Item } from "../shelf/source";
import type { Shelf } from "../shelf/useShelf";
import { describeEffect, describeUnchanged, describeWritten } from "./confirm";
import { foresee } from "./foresee";
import { journalOf } from "./journal";
import { useUndo } from "./useUndo";

export interface Edit {
  ops: Op[];
  /** Products that the operations name, in case they are not on screen. */
  items?: Item[];
  /** Further products that they name, whose place is not known. */
  named?: Pick<Item, "id" | "name">[];
  /** The version that was on screen when the person set about it; by default, the one now. */
  seen?: number;
}

/** The one way in which the back office changes an order. */
export function useEditor(shelf: Shelf) {
  const { source } = shelf;
  const journal = journalOf(useSession().name, source);
  const [reason, setReason] = useState("");
  const steps = useUndo(journal.stacks);
  const category = useCategoryLabels();
  const latest = useRef(0);

  /** Shows the edit at once, and saves it in its turn. If refused, it goes back and this throws. */
  async function submit({ ops, items = [], named = [], seen = shelf.version }: Edit) {
    const known = [...shelf.rows.map(({ item }) => item), ...items, ...named];
    const names = {
      category,
      product: (id: string) => known.find((one) => one.id === id)?.name ?? id,
    };
    shelf.foresee((stretch) =>
      ops.reduce((next, op) => foresee(next, op, items, Boolean(narrowingOf(source))), stretch),
    );

    warn(null);
    const turn = ++latest.current;
    const label = await enqueue(async () => {
      const written = await journal.write({
        category: source.category,
        ops,
        seen,
        reason: reason.trim() || undefined,
      });
      if (!written) return null;
      const label = describeWritten(ops, written, names);
      steps.remember({ label, reverse: written.reverse });
      return label;
    });

    // What takes another request follows the first word of it, and holds up no later change.
    if (label) {
      const amend = announce(label);
      void describeEffect(source, ops).then(amend, () => undefined);
    } else {
      const text = await describeUnchanged(source, ops, names).catch(() => "Nothing changed");
      if (turn === latest.current) announce(text);
    }
  }

  return {
    ...steps,
    reason,
    setReason,
    submit,
    /** For an edit with no form of its own to show a refusal in. */
    perform: (edit: Edit) => void submit(edit).catch((error) => warn(explain(error))),
  };
}

export type Editor = ReturnType<typeof useEditor>;
