/** Every refusal in a merchandiser's words. The API's own are for programmers. */

import { plainActor } from "../lib/actors";
import { count, formatNumber, sentence } from "../lib/text";
import { formatMoment, formatTime } from "../lib/time";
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

const productIn = ({ names, product }: Problem) => names?.product ?? product ?? "That product";

/** What the person set about, where a refusal reads differently for it. */
export type Attempt = "undo" | "password";

function conflict(problem: Problem, attempt?: Attempt) {
  const { actor, action, product, at } = problem;
  if (!actor || !action || !product || !at) {
    return plainly(problem) ?? "Someone has changed this since. Look at it again, and try again.";
  }
  const when = Date.now() - Date.parse(at) < DAY_MS ? formatTime(at) : formatMoment(at);
  const outcome =
    attempt === "undo" ? ". That has to be undone first" : ", so your change was not made";
  return `${plainActor(actor)} ${VERBS[action]} ${productIn(problem)} at ${when}${outcome}.`;
}

function pinTaken(problem: Problem) {
  const { position, names } = problem;
  const place = position ? `position ${formatNumber(position)}` : "that position";
  const where = names?.category ? ` in ${names.category}` : "";
  const holder = names?.plan ? `The campaign “${names.plan}” pins` : "There is a pin for";
  return `${holder} ${productIn(problem)} at ${place}${where}. Choose another position or time, or take that pin away first.`;
}

export const shopDecides = (category = "This") =>
  `${category} is a Shopify collection, so Shopify decides which products it has. Add, remove or delete them there.`;

function categoriesIn({ categories = [], names }: Problem) {
  const named = names?.categories ?? [];
  if (named.length === 0) return "A category";
  const more = new Set(categories).size - named.length;
  return new Intl.ListFormat("en").format(more > 0 ? [...named, count(more, "other")] : named);
}

export const namesDeleted = (category: string) =>
  `A rule names “${category}”, a category that has been deleted. Change the rule, or bring the category back.`;

/** Input is refused for a category that does not exist only where a condition or a recipe names it. */
const missingCategory = ({ category, names }: Problem) =>
  category && !names?.category ? namesDeleted(category) : undefined;

const WORDS: Record<Schemas["Code"], (problem: Problem, attempt?: Attempt) => string> = {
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
      ? `${productIn(problem)} is not in this category.`
      : `${productIn(problem)} is not in the catalog.`,
  duplicate_product: (problem) => `${productIn(problem)} is listed twice.`,
  shared_sku: () => "Several products have that SKU. Choose the one that you mean.",
  unconfirmed_removals: () =>
    "The shop has changed since the preview, and this would now take away more than a fifth of it. Choose the file again.",
  already_member: (problem) => `${productIn(problem)} is in this category already.`,
  invalid_anchor: (problem) =>
    `${productIn(problem)} is among those being moved. Choose another product to go beside.`,
  pin_taken: pinTaken,
  unknown_sort_field: () => "No product here has that to sort by. Check how it is spelled.",
  limit_exceeded: (problem) => plainly(problem) ?? "That is more than Endcap takes at once.",
  cannot_undo: () =>
    "This change cannot be undone. Stock and publication follow the catalog, so change them there.",
  shop_decides: ({ names }) => shopDecides(names?.category),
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
      ? `${categoriesIn(problem)} would follow each other in a circle. Let one of them lead.`
      : `${categoriesIn(problem)} cannot follow itself. Choose another category.`,
  recipe_in_use: (problem) =>
    problem.plan_name
      ? `The scheduled campaign “${problem.plan_name}” uses this recipe. Remove that step first.`
      : `${categoriesIn(problem)} would be left without a recipe. Take it off there first.`,
  name_taken: (problem) =>
    (problem.field && plainly(problem)) ?? "Someone has that name already. Choose another.",
  too_large: () => "This is too large for Endcap to take. Send it in smaller parts.",
  too_many_requests: (_, attempt) =>
    attempt === "password"
      ? "There have been too many attempts. Wait a minute, and try again."
      : "Endcap is busy with other reports or changes. Try again shortly.",
  unavailable: () => "Endcap's database is busy or cannot be reached. Try again in a moment.",
  internal: () => "Something went wrong in Endcap. If it happens again, tell an admin.",
};

/** Why something failed, in words for a person. */
export function explain(error: unknown, attempt?: Attempt): string {
  const words = error instanceof ApiError && error.problem.code && WORDS[error.problem.code];
  if (words) return words(error.problem, attempt);
  return sentence(error instanceof Error ? error.message : String(error));
}
