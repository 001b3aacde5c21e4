import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Category } from "../api/types";
import { describeUntil } from "../arrange/describe";
import { useCategories, useCategory, useCategoryLabels } from "../categories/queries";
import { CategorySelect } from "../conditions/InlineSelect";
import { Checkbox, Select } from "../kit/fields";
import { FormDialog, KEEP_OPEN } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { useFormEdits } from "../kit/useFormEdits";
import { pluralize } from "../lib/text";
import { useSession } from "../session/session";
import { findEquivalent, useRecipeChoices, withRecipe, type RecipeChoice } from "./choices";
import { ConfirmMembersDialog } from "./ConfirmMembersDialog";
import { KeepInput, toKeep } from "./KeepInput";
import type { Template } from "./keys";
import { Preview } from "./Preview";
import { useRecipes, type Recipe } from "./queries";
import { Rules } from "./Rules";
import { readHeldAtTop, saveSettings } from "./save";

/** Recipe IDs have no spaces, so this option value cannot collide with one. */
const FOLLOW = " follow";

export function AttachDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const [category, recipes] = [useCategory(id).data, useRecipes().data];
  const held = useQuery({
    queryKey: ["category", id, "held at the top"],
    queryFn: () => readHeldAtTop(id),
    gcTime: 0,
  }).data;
  return (
    category && recipes && held && <Attach {...{ category, recipes, onClose }} held={held.length} />
  );
}

interface Props {
  category: Category;
  recipes: Recipe[];
  /** How many products are held at the top. */
  held: number;
  onClose: () => void;
}

function Attach({ category, recipes, held, onClose }: Props) {
  const labelOf = useCategoryLabels();
  const { values, text } = useFormEdits({ recipe: category.recipe ?? "" });
  const [typedKeep, setTypedKeep] = useState<string>();
  const [leader, setLeader] = useState("");
  const [takesMembers, setTakesMembers] = useState(false);
  const [isAsking, setAsking] = useState(false);

  const { choices, options: recipeOptions } = useRecipeChoices(recipes);
  const { canEditShop } = useSession();
  const options = {
    ...recipeOptions,
    ...(canEditShop && { [FOLLOW]: "Follow another category…" }),
  };
  const isFollowing = values.recipe === FOLLOW;
  const following: Template = {
    name: `Like ${labelOf(leader)}`.slice(0, 200),
    every: "day",
    rank: [{ like: leader }],
  };
  const chosen: RecipeChoice | undefined =
    isFollowing && leader
      ? (findEquivalent(recipes, following) ?? following)
      : choices.get(values.recipe);
  const members = isFollowing && leader && takesMembers ? { in_category: leader } : undefined;
  const leaderSize = useCategories().data?.find(({ id }) => id === leader)?.size;
  const count = typedKeep === undefined ? undefined : toKeep(typedKeep);

  async function save(cancelled: AbortSignal) {
    if (!values.recipe) {
      await saveSettings(category.id, { recipe: null }, { cancelled });
      return announce(`${category.name} is arranged by hand`);
    }
    const keep = count === undefined ? undefined : { count, releasesRest: true };
    const { ordering_plan } = await withRecipe(chosen, (recipe) =>
      saveSettings(category.id, { recipe, members }, { keep, cancelled }),
    );
    announce(
      ordering_plan
        ? `${chosen?.name} will rank ${category.name} when the campaign “${ordering_plan.name}” ends`
        : `${category.name} is ranked by ${chosen?.name}`,
    );
  }

  function askOrSave(_: unknown, cancelled: AbortSignal) {
    if (!members) return save(cancelled);
    setAsking(true);
    return KEEP_OPEN;
  }

  return (
    <>
      <FormDialog
        title={`Recipe for ${labelOf(category.id)}`}
        shape="wide"
        action="Save"
        onSubmit={askOrSave}
        onClose={onClose}
      >
        <div className="pair">
          <Select
            label="Recipe"
            blank="None: by hand"
            options={options}
            {...text("recipe", options)}
          />
          {values.recipe && (
            <KeepInput value={typedKeep ?? String(held || "")} held={held} onText={setTypedKeep} />
          )}
        </div>
        {isFollowing && (
          <div className="phrase">
            <CategorySelect
              label="Category to follow"
              except={category.id}
              value={leader}
              onChange={setLeader}
            />
            {!category.collection && (
              <Checkbox
                label={`Take its products too${category.members ? ", in place of the present rule for members" : ""}`}
                checked={takesMembers}
                onChange={({ target }) => setTakesMembers(target.checked)}
              />
            )}
          </div>
        )}
        {chosen && category.ordering_plan && (
          <p className="callout amber">
            The campaign “{category.ordering_plan.name}” orders this category
            {describeUntil(category.ordering_plan.ends_at) || " until someone ends it"}. This recipe
            waits for that, so saving moves nothing yet.
          </p>
        )}
        {chosen && (
          <section>
            <Rules keys={chosen.rank} />
            {members && (
              <p className="callout">
                It takes the {pluralize(leaderSize ?? 0, "product")} of {labelOf(leader)}, in their
                order there.
              </p>
            )}
            {!(members && category.size === 0) && (
              <Preview category={category.id} keys={chosen.rank} keep={count} />
            )}
          </section>
        )}
        {!values.recipe && (
          <p className="muted">The order stays as it is until someone changes it.</p>
        )}
      </FormDialog>
      {isAsking && members && (
        <ConfirmMembersDialog
          category={category}
          rule={members}
          onConfirm={(cancelled) => save(cancelled).then(onClose)}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
