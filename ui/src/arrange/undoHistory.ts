import { openProposal } from "../campaigns/proposals";
import { createStore, type Store } from "../lib/store";
import type { ShelfSource } from "../shelf/source";
import type { ChangeWriter, Revert } from "./changeWriter";
import { createLiveWriter } from "./liveWriter";
import { createPlanWriter } from "./planWriter";

export interface UndoStep {
  label: string;
  revert: Revert;
}

/** Each stack has its latest step first. */
export type UndoStacks = Record<"undo" | "redo", UndoStep[]>;

interface UndoHistory {
  write: ChangeWriter;
  stacks: Store<UndoStacks>;
}

const histories = new Map<string, UndoHistory>();

function createWriter({ category, plan, isProposing }: ShelfSource) {
  if (isProposing) return createPlanWriter(() => openProposal(category));
  return plan ? createPlanWriter(() => Promise.resolve(plan)) : createLiveWriter(category);
}

/** Returns a user's undo history for one order. It survives navigation, but not a reload. */
export function getUndoHistory(person: string, source: ShelfSource): UndoHistory {
  const { category, plan, isProposing } = source;
  const key = JSON.stringify([person, plan && !isProposing ? { plan } : { category, isProposing }]);
  const undoHistory = histories.get(key) ?? {
    write: createWriter(source),
    stacks: createStore<UndoStacks>({ undo: [], redo: [] }),
  };
  histories.set(key, undoHistory);
  return undoHistory;
}
