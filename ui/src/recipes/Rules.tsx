import { useCategoryLabels } from "../categories/queries";
import type { Key } from "./keys";
import { describeKey } from "./words";

/** A recipe's keys in words. */
export function Rules({ keys }: { keys: Key[] }) {
  const category = useCategoryLabels();
  return (
    <ol className="recipe-rules">
      {keys.map((key, nth) => (
        <li key={nth}>{describeKey(key, category)}</li>
      ))}
    </ol>
  );
}
