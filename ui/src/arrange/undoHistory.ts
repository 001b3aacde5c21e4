import { createStore, type Store } from "../lib/store";
import type { ShelfSource } from "../shelf/source";
import type { ChangeWriter, Revert } from "./changeWriter";
import { createLiveWriter } from "./liveWriter";
import { createPlanWriter } from "./planWriter";

export interface UndoStep {
  label: string;
  revert: Revert;
}

/** Latest first. */
export type UndoStacks = Record<"undo" | "redo", UndoStep[]>;

interface UndoHistory {
  write: ChangeWriter;
  stacks: Store<UndoStacks>;
}

const histories = new Map<string, UndoHistory>();

/** A person's work on one order. It lasts until the page is reloaded, so undo outlives a detour. */
export function getUndoHistory(person: string, { category, plan }: ShelfSource): UndoHistory {
  const key = JSON.stringify([person, plan ? { plan } : { category }]);
  const undoHistory = histories.get(key) ?? {
    write: plan ? createPlanWriter(plan) : createLiveWriter(category),
    stacks: createStore<UndoStacks>({ undo: [], redo: [] }),
  };
  histories.set(key, undoHistory);
  return undoHistory;
}
