import { useQueries } from "@tanstack/react-query";
import type { Op } from "../api/types";
import { describeOp, type OpNames } from "../arrange/describe";
import { useCategoryLabels } from "../categories/queries";
import { productQuery } from "../products/queries";

/** Looks up the names of what these steps refer to, and of some other products. */
export function useStepNames(ops: Op[], others: string[] = []): OpNames {
  const category = useCategoryLabels();
  const named = new Set(others);
  ops.forEach((op) => describeOp(op, { category, product: (sku) => (named.add(sku), sku) }));
  const products = useQueries({ queries: [...named].map(productQuery) });
  const product = (sku: string) => products.find(({ data }) => data?.id === sku)?.data?.name ?? sku;
  return { category, product };
}
