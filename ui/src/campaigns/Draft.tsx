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
import { Actor } from "../audit/Actor";
import { OTHER_CATEGORY, useCategories, useCategoryLabels } from "../categories/queries";
import { Button, IconButton } from "../kit/Button";
import { Select } from "../kit/fields";
import { Empty } from "../kit/states";
import { formatDateTime } from "../lib/time";
import { useQueryParams } from "../lib/url";
import { pluralize } from "../lib/text";
import { RankedBy } from "../recipes/RecipeLink";
import { SentBack } from "./approval";
import { BeforeAndAfter } from "./BeforeAndAfter";
import { describeSchedule, useMayChange } from "./status";

interface Props {
  plan: Plan;
  onSteps: () => void;
  onRecipe: () => void;
}

/** A campaign that has not started, as one of its categories will look at its start. */
export function Draft({ plan, onSteps, onRecipe }: Props) {
  const { id, revision, ops, recipe } = plan;
  const deleted = useCategories("", true).data;
  const remaining = plan.categories.filter(
    (one) => one !== OTHER_CATEGORY && !deleted?.some((other) => other.id === one),
  );
  const categories = remaining.length > 0 ? remaining : plan.categories;
  const isEditable = useMayChange(plan) && plan.status !== "submitted";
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
      <SentBack plan={plan} />
      <p className="banner accent draft-banner">
        <PencilRuler />
        <span className="grow">
          Shoppers see none of this yet. <DraftState plan={plan} />
        </span>{" "}
        {isEditable && (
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
      {remaining.length > 0 && plan.status === "submitted" ? (
        <BeforeAndAfter key={category} {...{ plan, category }} />
      ) : remaining.length > 0 ? (
        <Arranger key={category} source={{ category, plan: id }} isReadOnly={!isEditable} />
      ) : (
        <Empty icon={Trash2} title="Its categories have been deleted">
          Bring one back, or choose others with Categories… in the ⋯ menu.
        </Empty>
      )}
    </>
  );
}

function DraftState({ plan }: { plan: Plan }) {
  const { status, submission, approved_by, starts_at, ends_at } = plan;
  const times =
    starts_at || ends_at ? `${describeSchedule(plan)}.` : "Once approved, it starts at once.";
  if (status === "submitted" && submission) {
    return (
      <>
        <Actor of={submission} /> sent it for approval on {formatDateTime(submission.at)}. {times}
      </>
    );
  }
  if (status === "scheduled") {
    const approval = approved_by
      ? ` ${approved_by} approved it, so anyone else's edit makes it a draft again.`
      : "";
    return `It shows the category as it will be at the start. ${times}${approval}`;
  }
  if (starts_at)
    return `It is not scheduled yet, and shows the category as it would be at its start. ${times}`;
  return `It is not scheduled, so it shows the category as if it started now.${ends_at ? ` It is set to end on ${formatDateTime(ends_at)}.` : ""}`;
}
