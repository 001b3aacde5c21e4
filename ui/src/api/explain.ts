/** Rewords API errors for merchandisers, because the API's messages are for programmers. */

import { actorLabel } from "../lib/actors";
import { pluralize, formatNumber, toSentence } from "../lib/text";
import { formatDateTime, formatTime } from "../lib/time";
import { ApiError, type Problem } from "./client";
import { explainField, plainly, withoutFlags } from "./plainly";
import type { Action, Schemas } from "./types";

export const VERBS: Record<Action, string> = {
  add: "added",
  move: "moved",
  swap: "swapped",
  remove: "removed",
  pin: "pinned",
  unpin: "unpinned",
  hide: "hid",
  show: "unhid",
  hold: "held",
  release: "released",
  sell_out: "marked",
  restock: "restocked",
  publish: "published",
  unpublish: "unpublished",
  respace: "respaced",
  settings: "changed the settings",
};

const DAY_MS = 24 * 3600 * 1000;
const RELOAD = "Endcap did not understand this page's request. Reload the page and try again.";
const LIST_CHANGED = "This list has changed. Reload the page to see all of it.";

const productName = ({ names, product }: Problem) => names?.product ?? product ?? "That product";

/** What the user was doing, for the errors whose message depends on it. */
export type ErrorContext = "undo" | "password";

function conflict(problem: Problem, errorContext?: ErrorContext) {
  const { actor, action, product, at } = problem;
  if (!actor || !action || !product || !at) {
    return plainly(problem) ?? "Someone has changed this since. Look at it again, and try again.";
  }
  const when = Date.now() - Date.parse(at) < DAY_MS ? formatTime(at) : formatDateTime(at);
  const outcome =
    errorContext === "undo" ? ". That has to be undone first" : ", so your change was not made";
  return `${actorLabel(actor)} ${VERBS[action]} ${productName(problem)} at ${when}${outcome}.`;
}

function pinTaken(problem: Problem) {
  const { position, names } = problem;
  const place = position ? `position ${formatNumber(position)}` : "that position";
  const where = names?.category ? ` in ${names.category}` : "";
  const subject = names?.plan ? `The campaign “${names.plan}” pins` : "There is a pin for";
  return `${subject} ${productName(problem)} at ${place}${where}. Choose another position or time, or take that pin away first.`;
}

export const shopifyManagedMessage = (category = "This") =>
  `${category} is a Shopify collection, so Shopify decides which products it has. Add, remove or delete them there.`;

function listCategories({ categories = [], names }: Problem) {
  const named = names?.categories ?? [];
  if (named.length === 0) return "A category";
  const more = new Set(categories).size - named.length;
  return new Intl.ListFormat("en").format(more > 0 ? [...named, pluralize(more, "other")] : named);
}

export const deletedCategoryMessage = (category: string) =>
  `A rule names “${category}”, a category that has been deleted. Change the rule, or bring the category back.`;

/** An `invalid_input` error names a missing category only when a rule refers to it. */
const missingCategory = ({ category, names }: Problem) =>
  category && !names?.category ? deletedCategoryMessage(category) : undefined;

const MESSAGES: Record<Schemas["Code"], (problem: Problem, errorContext?: ErrorContext) => string> =
  {
    malformed_request: () => RELOAD,
    method_not_allowed: () => RELOAD,
    idempotency_key_reused: () => RELOAD,
    invalid_cursor: () => LIST_CHANGED,
    cursor_expired: () => LIST_CHANGED,
    invalid_input: (problem) =>
      missingCategory(problem) ??
      explainField(problem) ??
      plainly(problem) ??
      "Something that you entered cannot be used.",
    invalid_file: ({ detail = "" }) => withoutFlags(detail) ?? "This file cannot be read.",
    unknown_columns: () => "Endcap cannot tell what each column is. Choose them under Columns.",
    unknown_product: (problem) =>
      problem.names?.product
        ? `${productName(problem)} is not in this category.`
        : `${productName(problem)} is not in the catalog.`,
    duplicate_product: (problem) => `${productName(problem)} is listed twice.`,
    shared_sku: () => "Several products have that SKU. Choose the one that you mean.",
    unconfirmed_removals: () =>
      "The shop has changed since the preview, and this would now take away more than a fifth of it. Choose the file again.",
    already_member: (problem) => `${productName(problem)} is in this category already.`,
    invalid_anchor: (problem) =>
      `${productName(problem)} is among those being moved. Choose another product to go beside.`,
    pin_taken: pinTaken,
    unknown_sort_field: () => "No product here has that to sort by. Check how it is spelled.",
    limit_exceeded: (problem) => plainly(problem) ?? "That is more than Endcap takes at once.",
    cannot_undo: () =>
      "This change cannot be undone. Stock and publication follow the catalog, so change them there.",
    shop_decides: ({ names }) => shopifyManagedMessage(names?.category),
    shop_unavailable: (problem) =>
      plainly(problem) ?? "Shopify did not answer as it should. The Shopify page shows the cause.",
    unauthenticated: (problem) => plainly(problem) ?? "Your session has ended. Sign in again.",
    forbidden: (problem) => plainly(problem) ?? "Your role does not allow this. Ask an admin.",
    not_found: (problem) => plainly(problem) ?? "This is not there. It may have been deleted.",
    request_timeout: () => "Your connection was too slow. Try again.",
    conflict,
    version_not_reached: () => "This category has no such version. Reload the page.",
    plan_overlap: pinTaken,
    plan_started: () => "This campaign has started, so its steps and its start cannot change.",
    circle: (problem) =>
      new Set(problem.categories).size > 1
        ? `${listCategories(problem)} would follow each other in a circle. Let one of them lead.`
        : `${listCategories(problem)} cannot follow itself. Choose another category.`,
    recipe_in_use: (problem) =>
      problem.plan_name
        ? `The scheduled campaign “${problem.plan_name}” uses this recipe. Remove that step first.`
        : `${listCategories(problem)} would be left without a recipe. Take it off there first.`,
    name_taken: (problem) =>
      (problem.field && plainly(problem)) ?? "Someone has that name already. Choose another.",
    too_large: () => "This is too large for Endcap to take. Send it in smaller parts.",
    too_many_requests: (_, errorContext) =>
      errorContext === "password"
        ? "There have been too many attempts. Wait a minute, and try again."
        : "Endcap is busy with other reports or changes. Try again shortly.",
    unavailable: () => "Endcap's database is busy or cannot be reached. Try again in a moment.",
    internal: () => "Something went wrong in Endcap. If it happens again, tell an admin.",
  };

/** Returns the message to show the user for any error. */
export function explain(error: unknown, errorContext?: ErrorContext): string {
  const toMessage = error instanceof ApiError && error.problem.code && MESSAGES[error.problem.code];
  if (toMessage) return toMessage(error.problem, errorContext);
  return toSentence(error instanceof Error ? error.message : String(error));
}
