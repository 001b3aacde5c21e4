import { explain } from "../api/explain";
import { enqueue, undoChange } from "../api/writes";
import { announce, warn } from "../kit/Toasts";

/** Says what a change did, with a button that takes it back. */
export function announceUndoable(text: string, change?: string | null) {
  const undo = (id: string) =>
    enqueue(() => undoChange(id)).then(
      () => announce("Everything is as it was before that"),
      (error) => warn(explain(error, "undo")),
    );
  announce(text, change ? { label: "Undo", run: () => void undo(change) } : undefined);
}
