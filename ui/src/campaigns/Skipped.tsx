import type { Problem } from "../api/client";
import { explainFailure } from "../api/explain";
import type { Plan } from "../api/types";
import { describeOp, subjectsOf, type OpNames } from "../arrange/describe";
import { formatNumber, listSome } from "../lib/text";
import { useStepNames } from "./useStepNames";

const MAX_PRODUCTS = 20;
const MAX_CATEGORIES = 5;

/** Lists what a campaign could not do at its start, and why. */
export function Skipped({ plan: { ops, skipped, skipped_steps } }: { plan: Plan }) {
  const steps = skipped_steps.map((one) => {
    const problem: Problem = one.problem;
    return { ...one, problem, op: one.step === null ? undefined : ops[one.step] };
  });
  const skippedOps = [...new Set(steps.flatMap(({ op }) => op ?? []))];
  // `skipped` also has the products of skipped steps, which were left out for another reason.
  const explained = new Set(skippedOps.flatMap((op) => subjectsOf(op) ?? []));
  const missing = skipped.filter((product) => !explained.has(product));
  const names = useStepNames(skippedOps, [
    ...missing.slice(0, MAX_PRODUCTS),
    ...steps.flatMap(({ problem }) => problem.product ?? []),
  ]);
  if (steps.length + missing.length === 0) return null;

  const lines = steps.map((one) => ({ ...one, cause: describeCause(one.problem, names) }));
  const groups = Map.groupBy(lines, ({ step, cause }) => `${step} ${cause}`);
  return (
    <section aria-label="Skipped">
      <h2>Skipped</h2>
      <ul className="callout amber skipped">
        {[...groups].map(([key, group]) => {
          const { step, op, cause } = group[0]!;
          const where = group.map(({ category }) => names.category(category));
          return (
            <li key={key}>
              {op ? `Step ${step! + 1}, “${describeOp(op, names)}”,` : "The recipe's first run"} was
              skipped in {listSome(where, MAX_CATEGORIES)}. {cause}
            </li>
          );
        })}
        {missing.length > 0 && (
          <li>
            It skipped {listSome(missing.map(names.product), MAX_PRODUCTS)}, which it did not find
            where it ran.
          </li>
        )}
      </ul>
    </section>
  );
}

/** The usual wording of these ends in advice, which is too late for a campaign that has started. */
function describeCause(problem: Problem, names: OpNames) {
  const { code, position, product } = problem;
  if (code === "pin_taken" && position && product)
    return `${names.product(product)} was pinned at position ${formatNumber(position)}.`;
  if (code === "unknown_sort_field") return "No product there had that to sort by.";
  if (code === "shop_decides") return "The shop decides which products a collection has.";
  return explainFailure(problem);
}
