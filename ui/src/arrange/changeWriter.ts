import type { Op } from "../api/types";

export interface ChangeRequest {
  /** The category that was on screen. */
  category: string;
  ops: Op[];
  /** The version on screen when the user began the edit, which is used to detect conflicts. */
  baseVersion: number;
  reason?: string;
}

/** Reverts a write, and returns a function that reverts the revert. */
export type Revert = () => Promise<Revert | null>;

export interface WriteResult {
  revert: Revert;
  /** The products that changed, with their new positions. */
  lines: { product: string; to?: number | null }[];
  /** Whether `lines` lists every changed product. */
  isComplete: boolean;
}

/** Saves a change to a live order or a campaign. Returns null if nothing changed. */
export type ChangeWriter = (change: ChangeRequest) => Promise<WriteResult | null>;
