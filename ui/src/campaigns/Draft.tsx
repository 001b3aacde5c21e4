import {
  ChevronLeft,
  ChevronRight,
  ListOrdered,
  PencilRuler,
  Trash2,
  WandSparkles,
} from "lucide-react";
import { useEffect, useRef } from "react";
import { refresh } from "../api/queryClient";
import type { Plan } from "../api/types";
import { Arranger } from "../arrange/Arranger";
import { useCategories, useCategoryLabels } from "../categories/queries";
import { Button, IconButton } from "../kit/Button";
import { Select } from "../kit/fields";
import { Empty } from "../kit/states";
import { formatDateTime } from "../lib/time";
import { useQueryParams } from "../lib/url";
import { pluralize } from "../lib/text";
import { RankedBy } from "../recipes/RecipeLink";
import { useSession } from "../session/session";
import { describeSchedule } from "./status";

interface Props {
  plan: Plan;
  onSteps: () => void;
  onRecipe: () => void;
}

/** A campaign that has not started, as one of its categories will look at its start. */
export function Draft({ plan, onSteps, onRecipe }: Props) {
  const { id, revision, ops, recipe } = plan;
  const deleted = useCategories("", true).data;
  const remaining = plan.categories.filter((one) => !deleted?.some((other) => other.id === one));
  const categories = remaining.length > 0 ? remaining : plan.categories;
  const { canEdit } = useSession();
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
      <p className="banner accent draft-banner">
        <PencilRuler />
        <span className="grow">
          Shoppers see none of this yet.{" "}
          {plan.status === "scheduled"
            ? `It shows the category as it will be at the start. ${describeSchedule(plan)}.`
            : `It is not scheduled, so it shows the category as if it started now.${plan.ends_at ? ` It is set to end on ${formatDateTime(plan.ends_at)}.` : ""}`}
        </span>
        {canEdit && (
          <Button tone="quiet" icon={WandSparkles} onClick={onRecipe}>
            Recipe…
          </Button>
        )}
        <Button tone="quiet" icon={ListOrdered} onClick={onSteps}>
          {pluralize(ops.length, "step")}
        </Button>
      </p>
      {recipe && (
        <div className="banner rules-bar" role="group" aria-label="Rules">
          <WandSparkles />
          <p>
            <RankedBy {...{ recipe, category }} /> while the campaign runs, around the products that
            it places.
          </p>
        </div>
      )}
      {remaining.length > 1 && (
        <div className="toolbar previewing" data-repeats>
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
      {remaining.length > 0 ? (
        <Arranger key={category} source={{ category, plan: id }} />
      ) : (
        <Empty icon={Trash2} title="Its categories have been deleted">
          Bring one back, or choose others under Categories….
        </Empty>
      )}
    </>
  );
}
