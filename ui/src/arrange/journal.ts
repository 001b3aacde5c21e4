import { createStore, type Store } from "../lib/store";
import type { Source } from "../shelf/source";
import type { Ledger, Reverse } from "./ledger";
import { liveLedger } from "./liveLedger";
import { planLedger } from "./planLedger";

export interface Step {
  label: string;
  reverse: Reverse;
}

/** Latest first. */
export type Stacks = Record<"undo" | "redo", Step[]>;

interface Journal {
  write: Ledger;
  stacks: Store<Stacks>;
}

const journals = new Map<string, Journal>();

/** A person's work on one order. It lasts until the page is reloaded, so undo outlives a detour. */
export function journalOf(person: string, { category, plan }: Source): Journal {
  const key = JSON.stringify([person, plan ? { plan } : { category }]);
  const journal = journals.get(key) ?? {
    write: plan ? planLedger(plan) : liveLedger(category),
    stacks: createStore<Stacks>({ undo: [], redo: [] }),
  };
  journals.set(key, journal);
  return journal;
}
