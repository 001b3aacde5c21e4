import { useState } from "react";
import type { Op } from "../api/types";
import { enqueue, stopIfCancelled } from "../api/writes";
import { Checkbox, Select } from "../kit/fields";
import { FormDialog } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { useFormEdits } from "../kit/useFormEdits";
import { useRecipeChoices, withRecipe } from "../recipes/choices";
import { describeRuns } from "../recipes/describe";
import { useRecipes, type Recipe } from "../recipes/queries";
import { Rules } from "../recipes/Rules";
import type { PlanDialogProps } from "./dialogs";
import { savePlan } from "./save";

/** Whether a step orders every product once, which a recipe's next run would discard. */
const ordersOnce = ({ op }: Op) => op === "sort" || op === "copy" || op === "rank";

/** Chooses the recipe that ranks a campaign's categories while it runs. */
export function RecipeDialog(props: PlanDialogProps) {
  const recipes = useRecipes().data;
  return recipes && <ChooseRecipe {...props} recipes={recipes} />;
}

function ChooseRecipe({ plan, recipes, onClose }: PlanDialogProps & { recipes: Recipe[] }) {
  const { values, text } = useFormEdits({ recipe: plan.recipe ?? "" });
  const [replacesSteps, setReplacesSteps] = useState(true);
  const { choices, options } = useRecipeChoices(recipes);
  const chosen = choices.get(values.recipe);
  const orderingSteps = plan.ops.filter(ordersOnce).length;

  async function save(_: unknown, cancelled: AbortSignal) {
    if (!values.recipe) {
      await enqueue(() => savePlan(plan.id, () => ({ recipe: null })));
      return announce(`${plan.name} has no recipe`);
    }
    const isReplacing = orderingSteps > 0 && replacesSteps;
    await withRecipe(chosen, (recipe) => {
      stopIfCancelled(cancelled);
      return enqueue(() =>
        savePlan(plan.id, ({ ops }) => ({
          recipe,
          ...(isReplacing && { ops: ops.filter((op) => !ordersOnce(op)) }),
        })),
      );
    });
    announce(`${plan.name} ranks by ${chosen?.name} while it runs`);
  }

  return (
    <FormDialog title={`Recipe for ${plan.name}`} action="Save" onSubmit={save} onClose={onClose}>
      <Select label="Recipe" blank="None" options={options} {...text("recipe", options)} />
      {chosen ? (
        <>
          <Rules keys={chosen.rank} />
          <p className="muted">
            It ranks the campaign's categories at the start, and then{" "}
            {describeRuns(chosen).toLowerCase()}. Their own recipes wait, and its runs are taken
            back when the campaign ends.
          </p>
          {orderingSteps > 0 && (
            <div className="callout amber">
              <p>
                This campaign also sorts at its start. The recipe's next run would discard that.
              </p>
              <Checkbox
                label={
                  orderingSteps > 1
                    ? `Remove the ${orderingSteps} steps that sort once`
                    : "Remove the step that sorts once"
                }
                checked={replacesSteps}
                onChange={({ target }) => setReplacesSteps(target.checked)}
              />
            </div>
          )}
        </>
      ) : (
        <p className="muted">
          A recipe keeps the campaign's categories in order while it runs. A sort orders them only
          once, at the start.
        </p>
      )}
    </FormDialog>
  );
}
