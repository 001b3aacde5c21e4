import type { Condition, FieldTest, Scalar } from "./condition";
import { describeDays, formatValue, kindOf, nameField } from "./fields";

export type NameOf = (id: string) => string;

/** Such as "tagged “sale” and price at most 50". `category` names a category. */
export function describeCondition(condition: Condition, category: NameOf): string {
  function describe(part: Condition, isNegated: boolean, isNested: boolean): string {
    if ("not" in part) return describe(part.not, !isNegated, isNested);
    if ("in_category" in part) return `${isNegated ? "not " : ""}in ${category(part.in_category)}`;
    if ("field" in part) return describeTest(part, isNegated);
    const [parts, isAll] = "all" in part ? [part.all, true] : [part.any, false];
    if (parts.length === 0) return isAll === isNegated ? "nothing" : "anything";
    if (parts.length === 1) return describe(parts[0]!, isNegated, isNested);
    const text = parts.map((one) => describe(one, false, true)).join(isAll ? " and " : " or ");
    return isNegated ? `not (${text})` : isNested ? `(${text})` : text;
  }
  return describe(condition, false, false);
}

function describeTest(test: FieldTest, isNegated: boolean) {
  const { field, is, contains, at_least: least, at_most: most, within_days: days } = test;
  const [kind, not] = [kindOf(field), isNegated ? "not " : ""];
  const show = (value: Scalar) => formatValue(field, value);
  if (kind === "flag" && typeof is === "boolean") return show(is !== isNegated);

  const [from, to] = kind === "time" ? ["from", "up to"] : ["at least", "at most"];
  const isRange = least !== undefined && most !== undefined;
  const phrases = [
    is !== undefined && ([is].flat().map(show).join(" or ") || "nothing"),
    contains !== undefined && `containing “${contains}”`,
    isRange && `between ${show(least)} and ${show(most)}`,
    !isRange && least !== undefined && `${from} ${show(least)}`,
    !isRange && most !== undefined && `${to} ${show(most)}`,
    days !== undefined && (days === 1 ? "in the last day" : describeDays(days)),
  ];
  const rest = phrases.filter(Boolean).join(" and ");
  if (kind === "time") return `${not}launched ${rest}`;
  if (field === "tags" && is !== undefined) return `${not}tagged ${rest}`;
  return `${nameField(field)} ${not}${rest}`;
}
