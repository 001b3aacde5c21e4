import { useState } from "react";
import type { Category } from "../api/types";
import { useCategory, useCategoryLabels } from "../categories/queries";
import { CategorySelect } from "../conditions/InlineSelect";
import { toStableJson } from "../conditions/condition";
import { Checkbox, Select } from "../kit/fields";
import { FormDialog } from "../kit/Form";
import { announce } from "../kit/Notices";
import { useFormEdits } from "../kit/useFormEdits";
import { KeepInput, toKeep } from "./KeepInput";
import { PRESETS, type Template } from "./keys";
import { Preview } from "./Preview";
import { useRecipes, type Recipe } from "./queries";
import { Rules } from "./Rules";
import { createRecipe, deleteRecipe, saveSettings } from "./save";

/** Recipe IDs have no spaces, so these option values cannot collide with one. */
const FOLLOW = " follow";
const presetChoice = (id: string) => ` ready ${id}`;

/** An existing recipe, or a template that is created on save. */
type RecipeOption = Template & { id?: string };

export function AttachDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const [category, recipes] = [useCategory(id).data, useRecipes().data];
  return category && recipes && <Attach {...{ category, recipes, onClose }} />;
}

interface Props {
  category: Category;
  recipes: Recipe[];
  onClose: () => void;
}

function Attach({ category, recipes, onClose }: Props) {
  const labelOf = useCategoryLabels();
  const { values, text } = useFormEdits({ recipe: category.recipe ?? "" });
  const [keep, setKeep] = useState("");
  const [leader, setLeader] = useState("");
  const [takesMembers, setTakesMembers] = useState(false);

  const findEquivalent = ({ rank }: Template) =>
    recipes.find((one) => toStableJson(one.rank) === toStableJson(rank));
  const presets = Object.entries(PRESETS).filter(([, template]) => !findEquivalent(template));
  const choices = new Map<string, RecipeOption>([
    ...recipes.map((recipe) => [recipe.id, recipe] as const),
    ...presets.map(([id, template]) => [presetChoice(id), template] as const),
  ]);
  const options = {
    ...Object.fromEntries([...choices].map(([choice, { name }]) => [choice, name])),
    [FOLLOW]: "Follow another category…",
  };
  const isFollowing = values.recipe === FOLLOW;
  const following: Template = {
    name: `Like ${labelOf(leader)}`.slice(0, 200),
    every: "day",
    rank: [{ like: leader }],
  };
  const chosen: RecipeOption | undefined =
    isFollowing && leader ? (findEquivalent(following) ?? following) : choices.get(values.recipe);

  async function save() {
    if (!values.recipe) {
      await saveSettings(category.id, { recipe: null });
      return announce(`${category.name} is arranged by hand`);
    }
    if (!chosen) throw new Error("Someone has deleted that recipe. Choose another");
    const id = chosen.id ?? (await createRecipe(chosen)).id;
    const members = isFollowing && takesMembers ? { in_category: leader } : undefined;
    try {
      await saveSettings(category.id, { recipe: id, members }, toKeep(keep));
    } catch (error) {
      if (!chosen.id) await deleteRecipe(id).catch(() => undefined);
      throw error;
    }
    announce(`${category.name} is ranked by ${chosen.name}`);
  }

  return (
    <FormDialog
      title={`Recipe for ${labelOf(category.id)}`}
      shape="wide"
      action="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <div className="pair">
        <Select
          label="Recipe"
          blank="None: by hand"
          options={options}
          {...text("recipe", options)}
        />
        {values.recipe && <KeepInput value={keep} onText={setKeep} />}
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
      {chosen && (
        <section>
          <Rules keys={chosen.rank} />
          <Preview category={category.id} keys={chosen.rank} keep={toKeep(keep)} />
        </section>
      )}
      {!values.recipe && (
        <p className="muted">The order stays as it is until someone changes it.</p>
      )}
    </FormDialog>
  );
}
