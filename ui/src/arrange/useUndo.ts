import { explain } from "../api/explain";
import { enqueue } from "../api/writes";
import { announce, warn } from "../kit/Notices";
import { useStore, type Store } from "../lib/store";
import type { Stacks, Step } from "./journal";

export function useUndo(store: Store<Stacks>) {
  const stacks = useStore(store);
  const without = (step: Step, stack: keyof Stacks) => ({
    ...store.get(),
    [stack]: store.get()[stack].filter((other) => other !== step),
  });

  // The step is chosen in its turn, so that undo pressed during a save takes back that save.
  const travel = (from: keyof Stacks, to: keyof Stacks, done: string) =>
    void enqueue(async () => {
      const [step] = store.get()[from];
      if (!step) return void announce(`Nothing to ${from}`);
      try {
        const reverse = await step.reverse();
        const turned = reverse ? [{ ...step, reverse }] : [];
        store.set({ ...without(step, from), [to]: [...turned, ...store.get()[to]] });
        warn(null);
        announce(`${done}: ${step.label}`);
      } catch (error) {
        // The step stays, so that pressing again cannot take back an older one unawares.
        const skip = { label: "Skip this step", run: () => store.set(without(step, from)) };
        warn(`Could not ${from} “${step.label}”. ${explain(error, "undo")}`, skip);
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
