import type { Op, Place } from "../api/types";
import type { Condition } from "../conditions/condition";
import { describeCondition, type NameOf } from "../conditions/describe";
import { nameField } from "../conditions/fields";
import { describeBoard } from "../leaders/labels";
import { pluralize, formatNumber } from "../lib/text";
import { formatDateTime, formatExactDateTime } from "../lib/time";

export type OpNames = Record<"product" | "category", NameOf>;

/** The products that an operation acts on; null if that may be any member. */
export function subjectsOf(op: Op): string[] | null {
  if ("products" in op) return op.products ?? null;
  if ("product" in op) return [op.product];
  return op.op === "swap" ? [op.a, op.b] : null;
}

export function describePlace(to: Place, nameOf: NameOf): string {
  if (typeof to === "string") return `to the ${to}`;
  if ("position" in to) return `to position ${formatNumber(to.position)}`;
  if ("before" in to) return `before ${nameOf(to.before)}`;
  if ("after" in to) return `after ${nameOf(to.after)}`;
  return `${to.by < 0 ? "up" : "down"} by ${Math.abs(to.by)}`;
}

/** Returns the name of a single product, or the count of several. */
export const describeProducts = ([first, ...others]: string[], nameOf: NameOf = String) =>
  first && others.length === 0 ? nameOf(first) : pluralize(others.length + 1, "product");

export const describeUntil = (time?: string | null) =>
  time ? ` until ${formatDateTime(time)}` : "";

export function describeOp(op: Op, { product: nameOf, category }: OpNames): string {
  const subject =
    "where" in op && op.where
      ? `all that match (${describeCondition(op.where as Condition, category)})`
      : describeProducts(subjectsOf(op) ?? [], nameOf);
  switch (op.op) {
    case "add":
      return `Added ${subject}${op.to ? ` ${describePlace(op.to, nameOf)}` : ""}`;
    case "move":
      return `Moved ${subject} ${describePlace(op.to, nameOf)}`;
    case "swap":
      return `Swapped ${nameOf(op.a)} and ${nameOf(op.b)}`;
    case "remove":
      return `Removed ${subject}`;
    case "arrange":
      return `Put ${subject} first`;
    case "sort":
      if (typeof op.by !== "string") {
        const by = "days" in op.by ? nameField(op.by) : describeBoard(op.by);
        return `Sorted by ${by}${op.order === "asc" ? ", lowest first" : ""}`;
      }
      return `Sorted by ${nameField(op.by)}${op.order === "desc" ? ", descending" : ""}`;
    case "copy":
      return `Copied the order of ${category(op.from)}`;
    case "rank":
      return op.recipe
        ? `Ran the recipe “${op.recipe}”`
        : op.rank
          ? "Ranked by rules"
          : "Ran the recipe";
    case "restore":
      return `Restored the order of ${formatExactDateTime(op.at)}`;
    case "hold":
      return `Held ${subject} in place${describeUntil(op.until)}`;
    case "release":
      return `Released ${subject}`;
    case "pin":
      return `Pinned ${nameOf(op.product)} at ${op.position}${describeUntil(op.until)}`;
    case "unpin":
      return `Unpinned ${nameOf(op.product)}`;
    case "hide":
      return `Hid ${subject}${describeUntil(op.until)}`;
    case "show":
      return `Unhid ${subject}`;
  }
}
