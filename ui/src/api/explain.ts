import { sentence } from "../lib/text";
import { formatTime } from "../lib/time";
import { ApiError } from "./client";
import type { Action } from "./types";

export const VERBS: Record<Action, string> = {
  add: "added",
  move: "moved",
  swap: "swapped",
  remove: "removed",
  pin: "pinned",
  unpin: "unpinned",
  hide: "hid",
  show: "unhid",
  sell_out: "marked",
  restock: "restocked",
  publish: "published",
  unpublish: "unpublished",
  respace: "respaced",
  settings: "changed the settings",
};

interface Conflict {
  actor?: string;
  action?: Action;
  product?: string;
  at?: string;
}

/** Why something failed, in words for a person. */
export function explain(error: unknown, nameOf = (id: string) => id): string {
  if (error instanceof ApiError && error.problem.code === "conflict") {
    const { actor, action, product, at } = error.problem as Conflict;
    if (actor && action && product && at) {
      return `${actor} ${VERBS[action]} ${nameOf(product)} at ${formatTime(at)}, so your change was not made.`;
    }
  }
  return sentence(error instanceof Error ? error.message : String(error));
}
