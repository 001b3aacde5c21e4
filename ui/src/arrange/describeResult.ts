/** Describes what a change did, from the server's response rather than from the request. */

import { api, byId, call, hasStatus } from "../api/client";
import type { Op } from "../api/types";
import { pluralize, formatNumber } from "../lib/text";
import { readSlice, type ShelfSource } from "../shelf/source";
import { shopifyHideNote } from "../shopify/labels";
import { describeOp, describeProducts, subjectsOf, type OpNames } from "./describe";
import type { WriteResult } from "./changeWriter";

const MAX_DESCRIBED_OPS = 2;

/** One line for a change that was recorded. */
export function describeWriteResult(ops: Op[], { lines, isComplete }: WriteResult, names: OpNames) {
  const written = new Map(lines.map((line) => [line.product, line]));
  function describe(op: Op) {
    if (
      (op.op === "hide" || op.op === "show" || op.op === "hold" || op.op === "release") &&
      op.products
    ) {
      const products = op.products.filter((id) => !isComplete || written.has(id));
      return describeOp({ ...op, products }, names);
    }
    const position = op.op === "move" && op.products && written.get(op.products[0]!)?.to;
    if (!position || typeof op.to === "string") return describeOp(op, names);
    return "position" in op.to
      ? describeOp({ ...op, to: { position } }, names)
      : `${describeOp(op, names)}, to position ${formatNumber(position)}`;
  }
  const more = ops.length > MAX_DESCRIBED_OPS ? ", and more" : "";
  return ops.slice(0, MAX_DESCRIBED_OPS).map(describe).join(". ") + more;
}

const readMember = (id: string, product: string) =>
  call(api.GET("/v1/categories/{id}/products/{product}", { params: { path: { id, product } } }));

/** Explains why a change had no effect. */
export async function describeUnchanged(source: ShelfSource, [op]: Op[], names: OpNames) {
  if (op?.op === "move" && op.products?.length === 1) {
    const { name, position } = await readMember(source.category, op.products[0]!);
    return `${name} is at position ${formatNumber(position)} already`;
  }
  if (op?.op === "copy") {
    // The copy changed nothing, so any shared products are first. Checking one is enough.
    const [first] = (await readSlice({ category: source.category }, 0, 1)).rows;
    const shared =
      first &&
      (await readMember(op.from, first.item.id).catch((error) => {
        if (!hasStatus(error, 404)) throw error;
      }));
    if (!shared) return `Nothing changed: ${names.category(op.from)} has none of these products`;
  }
  if (op && "where" in op) return "Nothing changed: no product matches, or it is so already";
  if ((op?.op === "hide" || op?.op === "show") && op.products) {
    return `Nothing changed: ${describeProducts(op.products, names.product)} ${op.products.length > 1 ? "are" : "is"} ${op.op === "hide" ? "hidden" : "shown"} already`;
  }
  return "The order is like that already";
}

/** Returns details for the toast: the SKU, and how the result differs for shoppers. */
export async function describeEffect(source: ShelfSource, ops: Op[]) {
  const [op] = ops;
  const subjects = [...new Set(ops.flatMap((one) => subjectsOf(one) ?? []))];
  const [product] = subjects;
  const sku = subjects.length === 1 ? `SKU ${product}` : undefined;
  if (source.isProposing) return [sku, "Saved in your draft"];
  if (source.plan) return [sku, "Saved as a step of the campaign"];
  if (op?.op === "release") return [sku, "The next sort or run of a recipe can move it"];
  if (op?.op === "hide") {
    const category = await call(api.GET("/v1/categories/{id}", byId(source.category)));
    return [sku, shopifyHideNote(category, sku ? "it" : "them")];
  }
  if (!op || !product || op.op === "remove") return [sku];

  const { name, position, served_position, pin, reasons } = await readMember(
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
