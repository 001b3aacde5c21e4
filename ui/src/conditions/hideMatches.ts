import type { Op } from "../api/types";
import { MAX_SLICE, readSlice } from "../shelf/source";
import { toStableJson, type Condition } from "./condition";

/** Hiding by a condition would make timed hides permanent, so if any match, the rest are named. */
export async function hideMatches(category: string, where: Condition): Promise<Op[]> {
  const named: Op[] = [];
  let hasTimedHide = false;
  let version: number | undefined;
  for (let offset = 0, total = 1; offset < total; offset += MAX_SLICE) {
    const source = { category, version, where: toStableJson(where) };
    const slice = await readSlice(source, offset, MAX_SLICE);
    ({ total, version } = slice);
    hasTimedHide ||= slice.rows.some(({ item }) => item.hidden_until);
    const products = slice.rows.flatMap(({ item }) => (item.hidden ? [] : item.id));
    if (products.length > 0) named.push({ op: "hide", products });
  }
  return hasTimedHide ? named : [{ op: "hide", where }];
}
