import { useQueries } from "@tanstack/react-query";
import type { Op } from "../api/types";
import { describeOp } from "../arrange/describe";
import { useCategoryLabels } from "../categories/queries";
import { productQuery } from "../products/queries";

export function Steps({ ops }: { ops: Op[] }) {
  const category = useCategoryLabels();
  const named = new Set<string>();
  ops.forEach((op) => describeOp(op, { category, product: (id) => (named.add(id), id) }));
  const products = useQueries({ queries: [...named].map(productQuery) });
  const nameOf = (id: string) => products.find(({ data }) => data?.id === id)?.data?.name ?? id;

  if (ops.length === 0) return <p className="muted">Each change that you make becomes a step.</p>;
  return (
    <ol className="steps">
      {ops.map((op, nth) => (
        <li key={nth}>{describeOp(op, { category, product: nameOf })}</li>
      ))}
    </ol>
  );
}
