import { hasStatus } from "../api/client";
import { explain } from "../api/explain";
import { enqueue } from "../api/writes";
import { announce, warn } from "../kit/Notices";
import { useStore, type Store } from "../lib/store";
import type { Stacks, Step } from "./journal";

export function useUndo(store: Store<Stacks>, nameOf: (id: string) => string) {
  const stacks = useStore(store);

  // The step is chosen in its turn, so that undo pressed during a save takes back that save.
  const travel = (from: keyof Stacks, to: keyof Stacks, done: string) =>
    void enqueue(async () => {
      const [step, ...earlier] = store.get()[from];
      if (!step) return announce(`Nothing to ${from}`);
      try {
        const reverse = await step.reverse();
        const turned = reverse ? [{ ...step, reverse }] : [];
        store.set({ ...store.get(), [from]: earlier, [to]: [...turned, ...store.get()[to]] });
        announce(`${done}: ${step.label}`);
      } catch (error) {
        // A step that a colleague has built on must not block the ones before it.
        if (!hasStatus(error, 429, 500)) store.set({ ...store.get(), [from]: earlier });
        warn(explain(error, nameOf));
      }
    });

  return {
    canUndo: stacks.undo.length > 0,
    canRedo: stacks.redo.length > 0,
    undo: () => travel("undo", "redo", "Undone"),
    redo: () => travel("redo", "undo", "Redone"),
    remember: (step: Step) => store.set({ undo: [step, ...store.get().undo], redo: [] }),
  };
}
