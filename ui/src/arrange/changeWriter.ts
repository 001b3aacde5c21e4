import type { Op } from "../api/types";

export interface ChangeRequest {
  /** The category that was on screen. */
  category: string;
  ops: Op[];
  /** The version that was on screen when the person set about it. */
  baseVersion: number;
  reason?: string;
}

/** Takes back what was written, and answers with the way to take that back in turn. */
export type Revert = () => Promise<Revert | null>;

export interface WriteResult {
  revert: Revert;
  /** Products that it wrote, and where they are now. */
  lines: { product: string; to?: number | null }[];
  /** Whether those are all. */
  isComplete: boolean;
}

/** Where a shelf's changes are written. Answers null if a change altered nothing. */
export type ChangeWriter = (change: ChangeRequest) => Promise<WriteResult | null>;
