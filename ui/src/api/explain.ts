/**
 * Words API errors for merchandisers, from their `cause` or else their `code`, and their facts.
 * An error's `detail` is for programmers, and is never parsed.
 */

import { actorLabel } from "../lib/actors";
import { pluralize, formatNumber, listSome, toSentence } from "../lib/text";
import { formatDateTime, formatTime } from "../lib/time";
import { ApiError, type Problem } from "./client";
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
const NOT_ALLOWED = "Your role does not allow this. Ask an admin.";
const TOO_MUCH = "That is more than Endcap takes at once.";
const MAX_NAMED_CATEGORIES = 4;

/** The messages that stop being true when a store is back. */
export const OUTAGES = {
  postgres: "Endcap's database is busy or cannot be reached. Try again in a moment.",
  redis: "Redis cannot be reached or is not working. Endcap fills it by itself when it is back.",
};

/** What forms call the API's fields. */
const LABELS: Record<string, string> = {
  name: "The name",
  id: "The ID",
  price: "The price",
  compare_at_price: "The compare-at price",
  currency: "The currency",
  image_url: "The image address",
  url: "The page address",
  tags: "The tags",
  reason: "The reason",
  position: "The position",
  until: "The end",
  starts_at: "The start",
  ends_at: "The end",
  from: "The earlier time",
  to: "The later time",
  at: "The time",
  version: "The version",
  password: "The password",
  where: "The filter",
  members: "The rule",
  rank: "The recipe",
};

/** A field comes as a path, such as `products[0].price`. */
const labelOf = ({ field }: Problem) => LABELS[field?.split(".").at(-1) ?? ""];

const productName = ({ names, product }: Problem) => names?.product ?? product ?? "That product";
const categoryName = ({ names, category }: Problem) =>
  names?.category ?? category ?? "That category";

/** What the user was doing, for the errors whose message depends on it. */
export type ErrorContext = "undo" | "password" | "import";

type Wording = (problem: Problem, errorContext?: ErrorContext) => string;

function conflict(problem: Problem, errorContext?: ErrorContext) {
  const { actor, action, at } = problem;
  if (!actor || !action || !at) {
    return "Someone has changed this since. Look at it again, and try again.";
  }
  const what = action === "settings" ? `of ${categoryName(problem)}` : productName(problem);
  const when = Date.now() - Date.parse(at) < DAY_MS ? formatTime(at) : formatDateTime(at);
  if (errorContext === "import") {
    return `${actorLabel(actor)} ${VERBS[action]} ${what} at ${when}, after this sheet was exported. Export it again, or choose “Overwrite later moves”.`;
  }
  const isUndo = errorContext === "undo" || action === "settings";
  const outcome = isUndo ? ". That has to be undone first" : ", so your change was not made";
  return `${actorLabel(actor)} ${VERBS[action]} ${what} at ${when}${outcome}.`;
}

function pinTaken(problem: Problem) {
  const { position, names, plan_name = names?.plan, starts_at } = problem;
  const place = position ? `position ${formatNumber(position)}` : "that position";
  const where = names?.category ? ` in ${names.category}` : "";
  const subject = plan_name ? `The campaign “${plan_name}” pins` : "There is a pin for";
  const pin = `${subject} ${productName(problem)} at ${place}${where}`;
  return starts_at
    ? `${pin} from ${formatDateTime(starts_at)}. Choose another position, or end your pin by then.`
    : `${pin}. Choose another position or time, or take that pin away first.`;
}

export const shopManagedMessage = (category = "This", shop = "the shop") =>
  `${category} is a collection, so ${shop} decides which products it has. Add, remove or delete them there.`;

function listCategories({ categories, names }: Problem) {
  const all = [...new Set(categories)];
  if (all.length === 0) return "A category";
  const named = all.map((id) => names?.categories?.[id] ?? id);
  return listSome(named, MAX_NAMED_CATEGORIES);
}

function invalidInput(problem: Problem) {
  const label = labelOf(problem);
  if (label && problem.rule) return toSentence(`${label} ${problem.rule}`);
  return `${label ?? "Something that you entered"} cannot be used. Check for a wrong or very long value.`;
}

function tooMany({ of = "", limit = 0, names }: Problem) {
  const [most, category] = [formatNumber(limit), names?.category ?? "A category"];
  const messages: Record<string, string> = {
    members: `${category} holds at most ${most} products. Remove some first.`,
    pins: `${category} holds at most ${most} pins. Take one away first.`,
    recipes: `A shop has at most ${most} recipes. Delete one first.`,
    markets: `A shop has at most ${most} markets. Delete one first.`,
    categories: `A campaign takes at most ${most} categories. Choose fewer.`,
    steps: `A change or a campaign takes at most ${most} steps. Split it up.`,
    sorts: `A change or a campaign takes at most ${most} sorts, copies and recipe runs. Split it up.`,
    conditions: `A change or a campaign takes at most ${most} steps with a filter. Split it up.`,
    changes: `At most ${most} changes can be undone at once. Narrow the filter, or restore the categories to an earlier time.`,
    periods: `A test has at most ${most} periods. End it sooner, or switch less often.`,
    matches: `More than ${most} products match. Type more of the name.`,
    rows: "This category has more products than an Excel sheet holds. Export it as CSV.",
  };
  return messages[of] ?? TOO_MUCH;
}

function invalidRows({ errors = [], error_count = errors.length }: Problem) {
  const more = error_count - errors.length;
  return [
    `The file has ${pluralize(error_count, "error")}, so nothing was imported.`,
    ...errors.map(
      ({ line, column, plain_cause }) =>
        `  line ${line}${column ? `, column “${column}”` : ""}: ${plain_cause}`,
    ),
    ...(more > 0 ? [`  and ${formatNumber(more)} more`] : []),
  ].join("\n");
}

const range = ({ min = 0, max = 0 }: Problem) => `${formatNumber(min)} to ${formatNumber(max)}`;
const inBrackets = (time?: string | null) => (time ? ` (${formatDateTime(time)})` : "");

/** For the causes whose `detail` is a report on the user's file, or what the shop said. */
const asReported = ({ detail = "" }: Problem) => toSentence(detail);

const MESSAGES: Record<Schemas["Code"] | Schemas["RefusalCause"], Wording> = {
  // Causes.
  missing: ({ code, kind = "such thing", id: own, names }) => {
    const id = names?.id ?? own;
    const purpose = code === "invalid_input" && kind === "category" ? " to copy from" : "";
    return `There is no ${kind}${id ? ` “${id}”` : ""}${purpose}. It may have been deleted.`;
  },
  missing_dependency: ({ id = "", names }) =>
    `A rule names “${names?.id ?? id}”, a category that has been deleted. Change the rule, or bring the category back.`,
  not_in_category: (problem) => `${productName(problem)} is not in this category.`,
  no_such_version: ({ code, version = 0, latest = 0, ...problem }) =>
    (version > latest
      ? `${categoryName(problem)} has no version ${version}. Its latest is ${latest}.`
      : "This sheet is from another shop, or from before a backup was restored.") +
    (code === "conflict" ? " Export it again, or choose “Overwrite later moves”." : ""),
  no_recipe: (problem) => `${categoryName(problem)} has no recipe. Give it one first.`,
  not_a_collection: () => "This category is not a Shopify collection.",
  invalid_id: () =>
    "That ID cannot be used. Keep it short, and to letters, digits, hyphens, underscores and dots.",
  invalid_email: ({ text = "" }) => `“${text}” is not an email address.`,
  needs_name: (problem) => `${productName(problem)} is not in the catalog, so it needs a name.`,
  wrong_length: (problem) =>
    `${labelOf(problem) ?? "This"} must have ${range(problem)} characters.`,
  out_of_range: (problem) => `${labelOf(problem) ?? "This"} must be from ${range(problem)}.`,
  time_passed: (problem) =>
    `${labelOf(problem) ?? "The time"}${inBrackets(problem.passed)} has passed. Choose a later time.`,
  time_in_future: ({ at }) =>
    `The time${inBrackets(at)} is in the future. Choose one that has passed.`,
  ends_before_start: ({ after }) => `The end must be after the start${inBrackets(after)}.`,
  too_many: tooMany,
  too_old: () =>
    "This change is too far back to undo, as the category has changed too often since. Make the change that you want by hand.",
  ordered_by_plan: ({ plan_name, ends_at }) =>
    `${plan_name ? `The campaign “${plan_name}”` : "A campaign"} has sorted this category, so the recipe waits for its end${inBrackets(ends_at)}. To run it sooner, end the campaign.`,
  orders_after_restore: () =>
    "A restore sets the whole order, so no sort, copy or recipe can follow it. Remove one of them.",
  not_yet_created: (problem) => `${categoryName(problem)} did not exist at that time.`,
  some_in_conflict: () =>
    "Nothing was undone, as someone has changed some of this meanwhile. Look at the new preview, and try again.",
  already_undone: () => "This change is undone already. Undo that undo to redo it.",
  category_deleted: (problem) =>
    `${categoryName(problem)} has since been deleted. Undo that first.`,
  product_deleted: (problem) =>
    `${productName(problem)} has since been deleted from the catalog. Bring it back first.`,
  products_added: (problem) =>
    `${categoryName(problem)} has had products added since. Undo that first.`,
  newer_release: () =>
    "A newer Endcap has changed this category. Ask an admin to upgrade this one.",
  not_running: () => "This campaign is not running, so it cannot be ended. Reload the page.",
  wrong_password: ({ code }) =>
    code === "forbidden"
      ? "That is not your current password."
      : "That name and password do not match.",
  no_password: () => "You have no password to change. An admin can give you one.",
  needs_sign_in: () => "A person needs a password, or an email address for single sign-on.",
  needs_role: ({ role }) => (role ? `This needs the role ${role}. Ask an admin.` : NOT_ALLOWED),
  other_category: () => "This involves a category that is not one of yours. An admin can add it.",
  shop_wide: () => "This concerns the whole shop, and you have only some categories.",
  not_a_draft: () => "This campaign is no longer a draft, so only a merchandiser can change it.",
  needs_approval: () => "This campaign needs approval. Send it for approval first.",
  not_submitted: () => "This campaign is no longer waiting for approval.",
  own_work: () => "You have worked on this campaign, so someone else must approve it.",
  lost_rights: (problem) =>
    `${problem.actor ?? "Its author"} no longer has the right to change “${categoryName(problem)}”. Someone who has must schedule it again.`,
  cross_site: () =>
    "This came from another site's page. Open Endcap at its own address, and try again.",
  used_link: () => "This set-up link is used or expired. Sign in, or restart Endcap for a new one.",
  reserved_name: ({ prefix = "" }) =>
    `A name cannot start with “${prefix}”, which history keeps for itself.`,
  last_admin: ({ name = "" }) =>
    `“${name}” is the last admin who can sign in. Make someone else an admin first.`,
  own_account: () => "You cannot remove yourself. Ask another admin.",
  unreadable_file: asReported,
  wrong_encoding: ({ encoding = "readable" }) =>
    `The file is neither an xlsx workbook nor ${encoding} text. Save it as xlsx or as CSV in UTF-8, or give its encoding here.`,
  invalid_rows: invalidRows,
  orders_file: () =>
    "This file lists orders, but Endcap cannot count it as it is. Use Shopify's own export of orders, or head its columns date, sku or product, quantity and revenue. It takes no market, and is not a whole catalog.",
  not_a_test: () => "This campaign is not a test any more. Reload the page.",
  test_needs_end: () => "A test needs an end. Give it one.",
  too_few_periods: ({ earliest }) =>
    `That is too short for a verdict. Switch more often, or let the test run until ${earliest ? formatDateTime(earliest) : "later"}.`,
  test_overlap: ({ plan_name = "", ends_at, ...problem }) =>
    `${categoryName(problem)} is in the test “${plan_name}” at that time, and takes one test at a time. Start after its end${inBrackets(ends_at)}, or end it.`,
  test_switch: () =>
    "That ended one period of a test, which cannot be brought back. To keep the test's order, choose Keep it once it has ended.",
  shop_setup: () =>
    "Endcap cannot connect to the shop. Tell an admin; the Shop page shows the cause.",
  shop_fault: asReported,
  redis_unavailable: () => OUTAGES.redis,

  // Codes, for a problem without a cause.
  malformed_request: () => RELOAD,
  method_not_allowed: () => RELOAD,
  idempotency_key_reused: () => RELOAD,
  invalid_cursor: () => LIST_CHANGED,
  cursor_expired: () => LIST_CHANGED,
  invalid_input: invalidInput,
  invalid_file: () => "This file cannot be read.",
  unknown_columns: ({ plain_cause = "" }) =>
    `Endcap cannot tell what each column is. Choose them under Columns.\n${plain_cause}`.trim(),
  unknown_product: (problem) => `${productName(problem)} is not in the catalog.`,
  duplicate_product: (problem) => `${productName(problem)} is listed twice.`,
  shared_sku: () => "Several products have that SKU. Choose the one that you mean.",
  unconfirmed_removals: () =>
    "The shop has changed since the preview, and this would now take away more than a fifth of it. Choose the file again.",
  already_member: (problem) => `${productName(problem)} is in this category already.`,
  invalid_anchor: (problem) =>
    `${productName(problem)} is among those being moved. Choose another product to go beside.`,
  pin_taken: pinTaken,
  unknown_sort_field: () => "No product here has that to sort by. Check how it is spelled.",
  limit_exceeded: () => TOO_MUCH,
  cannot_undo: () =>
    "This change followed from the clock or from another change, so it cannot be undone by itself.",
  shop_decides: ({ names }) => shopManagedMessage(names?.category),
  shop_unavailable: () => "The shop did not answer as it should. The Shop page shows the cause.",
  unauthenticated: () => "Your session has ended. Sign in again.",
  forbidden: () => NOT_ALLOWED,
  not_found: () => "This is not there. It may have been deleted.",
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
      ? `The campaign “${problem.plan_name}” uses this recipe. Take it out of the campaign first, or end the campaign if it is running.`
      : `${listCategories(problem)} would be left without a recipe. Take it off there first.`,
  name_taken: ({ field, name }) =>
    field === "email"
      ? `“${name}” has that email address already. Give another.`
      : "Someone has that name already. Choose another.",
  too_large: () => "This is too large for Endcap to take. Send it in smaller parts.",
  too_many_requests: (_, errorContext) =>
    errorContext === "password"
      ? "There have been too many attempts. Wait a minute, and try again."
      : "Endcap is busy with other reports or changes. Try again shortly.",
  unavailable: () => OUTAGES.postgres,
  internal: () => "Something went wrong in Endcap. If it happens again, tell an admin.",
};

/** A server that was upgraded under an open page may send a cause that has no words here yet. */
const wordingOf = ({ cause, code }: Problem): Wording | undefined =>
  (cause && MESSAGES[cause]) ?? (code && MESSAGES[code]);

/** Returns the message to show the user for any error. */
export function explain(error: unknown, errorContext?: ErrorContext): string {
  const toMessage = error instanceof ApiError && wordingOf(error.problem);
  if (toMessage) return toMessage(error.problem, errorContext);
  return toSentence(error instanceof Error ? error.message : String(error));
}

/** Says why a campaign or a rule failed. Faults, and failures under earlier releases, have no problem. */
export const explainFailure = (problem?: Problem | null) =>
  (problem && wordingOf(problem)?.(problem)) ??
  "Something went wrong. An admin can find the cause in Endcap's log.";
