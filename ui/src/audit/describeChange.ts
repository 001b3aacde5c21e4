import { VERBS } from "../api/explain";
import type { Action, HistoryItem, Schemas } from "../api/types";
import { describeUntil } from "../arrange/describe";
import type { Condition } from "../conditions/condition";
import { describeCondition, type NameOf } from "../conditions/describe";
import { formatNumber } from "../lib/text";
import { actorName } from "./Actor";

const SOLD_OUT = { keep: "keep their place", sink: "sink", hide: "are hidden" };

type HistoryNames = Record<"category" | "recipe", NameOf>;

/** Describes a history item as a sentence, in parts so that each can be styled. */
export function describeChange(
  item: HistoryItem,
  names: HistoryNames,
): [who: string, verb: string, what: string, rest: string] {
  const { action, actions, settings } = item;
  const actor = actorName(item);
  if (settings)
    return [
      actor,
      ` ${describeSettings(settings, item.settings_action === "create", names)}`,
      "",
      "",
    ];
  const [verb, details] = describeAbsence(item) ?? [VERBS[action], rest(action, item)];
  const also = actions
    .filter((other) => other !== action)
    .map((other) => `, and ${VERBS[other]} it${rest(other, item)}`);
  return [actor, ` ${verb} `, item.product_name ?? item.product ?? "", details + also.join("")];
}

/** Words a row in which a product goes away, is away, or comes back. */
function describeAbsence(item: HistoryItem): [verb: string, rest: string] | undefined {
  const { action, away, from, to } = item;
  if (action === "add" && away) return ["restored", " as a product that is away"];
  if (action === "add" && item.returned) return ["brought", ` back${rest("add", item)}`];
  if (action === "remove" && away) return ["sent", ` away${rest(action, item)}, keeping its place`];
  if (action === "remove" && !from && !to) return ["removed", " for good while it was away"];
  if (action === "respace" && away) return ["kept the place of", " while it was away"];
  if (away) return [VERBS[action], `${rest(action, item)} while it was away`];
}

function rest(action: Action, item: HistoryItem): string {
  const { from, to, pin, hidden_until, held_until } = item;
  switch (action) {
    case "add":
      return to ? ` at ${formatNumber(to)}` : "";
    case "move":
    case "swap":
      // Other moves in the same change can bring a product back to its old position.
      if (to && from === to) return ` past others, and it is still at ${formatNumber(to)}`;
      return from && to ? ` from ${formatNumber(from)} to ${formatNumber(to)}` : "";
    case "remove":
      return from ? ` from ${formatNumber(from)}` : "";
    case "pin":
      return pin ? ` at ${formatNumber(pin.position)}${describeUntil(pin.until)}` : "";
    case "hide":
      return describeUntil(hidden_until);
    case "hold":
      return describeUntil(held_until);
    case "sell_out":
      return " sold out";
    default:
      return "";
  }
}

function describeSettings(settings: Schemas["Settings"], isNew: boolean, names: HistoryNames) {
  const { name, deleted, new_products, sold_out, push, recipe, members } = settings;
  if (deleted) return `deleted “${name}”`;
  const rules = `new products go to the ${new_products}, and sold-out ones ${SOLD_OUT[sold_out]}`;
  const pushed = push ? "; its order is sent to Shopify" : "";
  const ranked = recipe ? `; the recipe “${names.recipe(recipe)}” ranks it` : "";
  const ruled = members
    ? `; its rule for members is “${describeCondition(members as Condition, names.category)}”`
    : "";
  return `${isNew ? "created" : "changed the settings of"} “${name}”: ${rules}${ranked}${ruled}${pushed}`;
}

export const describeAction = (action: Action) =>
  `${VERBS[action]} it${action === "sell_out" ? " sold out" : ""}`;
