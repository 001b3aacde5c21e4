import { explain } from "../api/explain";
import { enqueue } from "../api/writes";
import { announce, warn } from "../kit/Toasts";
import { useStore, type Store } from "../lib/store";
import type { UndoStacks, UndoStep } from "./undoHistory";

export function useUndo(store: Store<UndoStacks>) {
  const stacks = useStore(store);
  const without = (step: UndoStep, stack: keyof UndoStacks) => ({
    ...store.get(),
    [stack]: store.get()[stack].filter((other) => other !== step),
  });

  // The step is picked inside the queue, so an undo pressed during a save reverts that save.
  const revertLatest = (from: keyof UndoStacks, to: keyof UndoStacks, verb: string) =>
    void enqueue(async () => {
      const [step] = store.get()[from];
      if (!step) return void announce(`Nothing to ${from}`);
      try {
        const revert = await step.revert();
        const inverse = revert ? [{ ...step, revert }] : [];
        store.set({ ...without(step, from), [to]: [...inverse, ...store.get()[to]] });
        warn(null);
        announce(`${verb}: ${step.label}`);
      } catch (error) {
        // Keep the failed step, so that pressing again does not revert an older one by surprise.
        const skip = { label: "Skip this step", run: () => store.set(without(step, from)) };
        warn(`Could not ${from} “${step.label}”. ${explain(error, "undo")}`, skip);
      }
    });

  return {
    canUndo: stacks.undo.length > 0,
    canRedo: stacks.redo.length > 0,
    undo: () => revertLatest("undo", "redo", "Undone"),
    redo: () => revertLatest("redo", "undo", "Redone"),
    pushUndo: (step: UndoStep) => store.set({ undo: [step, ...store.get().undo], redo: [] }),
  };
}
