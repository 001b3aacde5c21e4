import { useCategoryLabels } from "../categories/queries";
import type { RankKey } from "./keys";
import { describeKey } from "./describe";

/** A recipe's keys in words. */
export function Rules({ keys }: { keys: RankKey[] }) {
  const category = useCategoryLabels();
  return (
    <ol className="recipe-rules">
      {keys.map((key, nth) => (
        <li key={nth}>{describeKey(key, category)}</li>
      ))}
    </ol>
  );
}
