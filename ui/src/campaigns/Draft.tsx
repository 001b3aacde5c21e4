import { ChevronLeft, ChevronRight, ListOrdered, PencilRuler } from "lucide-react";
import { useEffect, useRef } from "react";
import { refresh } from "../api/queryClient";
import type { Plan } from "../api/types";
import { Arranger } from "../arrange/Arranger";
import { useCategoryLabels } from "../categories/queries";
import { Button, IconButton } from "../kit/Button";
import { Select } from "../kit/fields";
import { useQueryParams } from "../lib/url";
import { pluralize } from "../lib/text";
import { describeSchedule } from "./status";

/** A campaign that has not started, as it would look in one of its categories. */
export function Draft({ plan, onSteps }: { plan: Plan; onSteps: () => void }) {
  const { id, categories, revision, ops } = plan;
  const [params, setParams] = useQueryParams<{ category: string }>();
  const nth = Math.max(0, categories.indexOf(params.category ?? ""));
  const category = categories[nth]!;
  const labelOf = useCategoryLabels();
  const step = (by: number) =>
    setParams({ category: categories.at((nth + by) % categories.length) });

  // A new revision may come from a colleague, so the preview must be refetched.
  const previewed = useRef(revision);
  useEffect(() => {
    if (previewed.current !== revision) void refresh("category", category);
    previewed.current = revision;
  }, [revision, category]);

  return (
    <>
      <p className="banner accent">
        <PencilRuler />
        <span className="grow">
          Shoppers see none of this until the campaign starts.{" "}
          {plan.status === "scheduled" ? describeSchedule(plan) : "Not scheduled"}.
        </span>
        <Button tone="quiet" icon={ListOrdered} onClick={onSteps}>
          {pluralize(ops.length, "step")}
        </Button>
      </p>
      {categories.length > 1 && (
        <div className="toolbar previewing">
          <Select
            label="Preview in"
            options={Object.fromEntries(categories.map((one) => [one, labelOf(one)]))}
            value={category}
            onChange={({ target }) => setParams({ category: target.value })}
          />
          <IconButton icon={ChevronLeft} label="Previous category" onClick={() => step(-1)} />
          <IconButton icon={ChevronRight} label="Next category" onClick={() => step(1)} />
          <small>Each step applies in every category that has its products.</small>
        </div>
      )}
      <Arranger key={category} source={{ category, plan: id }} />
    </>
  );
}
