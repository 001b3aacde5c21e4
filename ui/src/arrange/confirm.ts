/** What a change really did, from the server's answers rather than from what was asked. */

import { api, byId, call, hasStatus } from "../api/client";
import type { Op } from "../api/types";
import { pluralize, formatNumber } from "../lib/text";
import { readStretch, type Source } from "../shelf/source";
import { hidingInShop } from "../shopify/words";
import { describeOp, naming, subjectsOf, type Names } from "./describe";
import type { Written } from "./ledger";

const DESCRIBED = 2;

/** One line for a change that was recorded. */
export function describeWritten(ops: Op[], { lines, isWhole }: Written, names: Names) {
  const written = new Map(lines.map((line) => [line.product, line]));
  function describe(op: Op) {
    if (
      (op.op === "hide" || op.op === "show" || op.op === "hold" || op.op === "release") &&
      op.products
    ) {
      const products = op.products.filter((id) => !isWhole || written.has(id));
      return describeOp({ ...op, products }, names);
    }
    const position = op.op === "move" && op.products && written.get(op.products[0]!)?.to;
    if (!position || typeof op.to === "string") return describeOp(op, names);
    return "position" in op.to
      ? describeOp({ ...op, to: { position } }, names)
      : `${describeOp(op, names)}, to position ${formatNumber(position)}`;
  }
  const more = ops.length > DESCRIBED ? ", and more" : "";
  return ops.slice(0, DESCRIBED).map(describe).join(". ") + more;
}

const readStanding = (id: string, product: string) =>
  call(api.GET("/v1/categories/{id}/products/{product}", { params: { path: { id, product } } }));

/** Why a change recorded nothing. */
export async function describeUnchanged(source: Source, [op]: Op[], names: Names) {
  if (op?.op === "move" && op.products?.length === 1) {
    const { name, position } = await readStanding(source.category, op.products[0]!);
    return `${name} is at position ${formatNumber(position)} already`;
  }
  if (op?.op === "copy") {
    // Whatever the two share is at the top already, so the first product tells.
    const [first] = (await readStretch({ category: source.category }, 0, 1)).rows;
    const shared =
      first &&
      (await readStanding(op.from, first.item.id).catch((error) => {
        if (!hasStatus(error, 404)) throw error;
      }));
    if (!shared) return `Nothing changed: ${names.category(op.from)} has none of these products`;
  }
  if (op && "where" in op) return "Nothing changed: no product matches, or it is so already";
  if ((op?.op === "hide" || op?.op === "show") && op.products) {
    return `Nothing changed: ${naming(op.products, names.product)} ${op.products.length > 1 ? "are" : "is"} ${op.op === "hide" ? "hidden" : "shown"} already`;
  }
  return "The order is like that already";
}

/** The SKU of a change's one product, and whatever shoppers get that differs from what was asked. */
export async function describeEffect(source: Source, ops: Op[]) {
  const [op] = ops;
  const subjects = [...new Set(ops.flatMap((one) => subjectsOf(one) ?? []))];
  const [product] = subjects;
  const sku = subjects.length === 1 ? `SKU ${product}` : undefined;
  if (source.plan) return [sku, "Saved as a step of the campaign"];
  if (op?.op === "release") return [sku, "It takes effect at the recipe's next run"];
  if (!op || !product || op.op === "remove") return [sku];
  if (op.op === "hide") {
    return [sku, hidingInShop(await call(api.GET("/v1/categories/{id}", byId(source.category))))];
  }

  const { name, position, served_position, pin, reasons } = await readStanding(
    source.category,
    product,
  );
  const it = sku ? "it" : name;
  const expected = op.op === "pin" ? op.position : position;
  if (served_position === expected) return [sku];
  if (!served_position) {
    const cause = reasons.map((reason) => reason.replace("_", " ")).join(" and ");
    return [sku, `Shoppers do not see ${it}: it is ${cause}`];
  }
  const seen = `Shoppers see ${it} at ${formatNumber(served_position)}`;
  if (reasons.includes("sunk")) return [sku, `${seen}, as it is sold out`];
  if (op.op === "pin")
    return [sku, `${seen}, as they see only ${pluralize(served_position - 1, "other")} before it`];
  return [sku, pin ? `${seen}, as it is pinned` : seen];
}
