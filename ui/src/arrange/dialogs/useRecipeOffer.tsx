import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { enqueue } from "../../api/writes";
import { readPlan } from "../../campaigns/queries";
import { savePlan } from "../../campaigns/save";
import { useCategory } from "../../categories/queries";
import { Checkbox } from "../../kit/fields";
import { announce } from "../../kit/Toasts";
import { useRecipe } from "../../recipes/queries";
import { saveSettings } from "../../recipes/save";
import type { ShelfSource } from "../../shelf/source";

/**
 * Warns that a recipe's next run will discard a sort or a copy, and offers to take the recipe off.
 * `accept` does so if it was ticked. Call it after the sort, so that a refused sort changes nothing.
 */
export function useRecipeOffer({ category: id, plan: planId }: ShelfSource) {
  const [isTicked, setTicked] = useState(false);
  const category = useCategory(id).data;
  const draft = useQuery({
    queryKey: ["plan", planId],
    queryFn: () => readPlan(planId!),
    enabled: Boolean(planId),
  }).data;
  const running = planId ? undefined : category?.ordering_plan;
  const own = useRecipe(category?.recipe);
  const ofCampaign = useRecipe((draft ?? running)?.recipe);
  const removable = planId ? ofCampaign : !ofCampaign && own;

  function warning() {
    if (running && ofCampaign)
      return `The campaign “${running.name}” ranks this category by “${ofCampaign.name}”, whose next run discards this order. To keep it, end the campaign first.`;
    if (removable)
      return `The recipe “${removable.name}” ranks this ${planId ? "campaign" : "category"}, and its next run discards this order.`;
    if (own && draft && !draft.ends_at)
      return `The recipe “${own.name}” ranks this category. It waits for a campaign that has an end; otherwise its next run discards this order.`;
  }

  const text = warning();
  return {
    offer: text && (
      <div className="callout amber">
        <p>{text}</p>
        {removable && (
          <Checkbox
            label="Take the recipe off"
            checked={isTicked}
            onChange={({ target }) => setTicked(target.checked)}
          />
        )}
      </div>
    ),
    async accept() {
      if (!removable || !isTicked) return;
      if (planId) await enqueue(() => savePlan(planId, () => ({ recipe: null })));
      else await enqueue(() => saveSettings(id, { recipe: null }));
      announce(`Saved the order, and took the recipe “${removable.name}” off`)([
        "Recipe… puts it back",
      ]);
    },
  };
}
