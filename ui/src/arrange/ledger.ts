import type { Op } from "../api/types";

export interface Change {
  /** The category that was on screen. */
  category: string;
  ops: Op[];
  /** The version that was on screen when the person set about it. */
  seen: number;
  reason?: string;
}

/** Takes back what was written, and answers with the way to take that back in turn. */
export type Reverse = () => Promise<Reverse | null>;

export interface Written {
  reverse: Reverse;
  /** Products that it wrote, and where they are now. */
  lines: { product: string; to?: number | null }[];
  /** Whether those are all. */
  isWhole: boolean;
}

/** Where a shelf's changes are written. Answers null if a change altered nothing. */
export type Ledger = (change: Change) => Promise<Written | null>;
