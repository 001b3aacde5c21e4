import { SearchX, Trash2 } from "lucide-react";
import { Link } from "wouter";
import { navigate } from "../lib/history";
import { api, byId, call } from "../api/client";
import { EditsButton } from "../audit/EditsButton";
import { CategoryLink } from "../categories/CategoryLink";
import { useCategories, useCategoryLabels } from "../categories/queries";
import { CategorySelect } from "../conditions/InlineSelect";
import { toStableJson } from "../conditions/condition";
import { IconButton } from "../kit/Button";
import { Input, Select } from "../kit/fields";
import { Form, FormDialog } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { Content, Page } from "../kit/Page";
import { Empty, QueryLoader } from "../kit/states";
import { useDialog } from "../kit/useDialog";
import { useFormEdits } from "../kit/useFormEdits";
import { useQueryParams } from "../lib/url";
import { pluralize } from "../lib/text";
import { useSession } from "../session/session";
import { isComplete, type RankKey, type Template } from "./keys";
import { KeysEditor } from "./KeysEditor";
import { Preview } from "./Preview";
import { readRecipes, useRecipes, type Recipe } from "./queries";
import { Rules } from "./Rules";
import { createRecipe, deleteRecipe, findNamesake } from "./save";
import { describeKeys, describeRuns, EVERY } from "./describe";

const leave = () => navigate("/recipes");

export function RecipePage({ id }: { id: string }) {
  const notFound = (
    <Page title="Not found">
      <Empty icon={SearchX} title="There is no such recipe">
        Someone may have deleted it. If so, History can bring it back.
      </Empty>
    </Page>
  );
  return (
    <QueryLoader query={useRecipes()}>
      {(recipes) => {
        const recipe = recipes.find((one) => one.id === id);
        return recipe ? <RecipeEditor start={recipe} saved={recipe} /> : notFound;
      }}
    </QueryLoader>
  );
}

interface Props {
  start: Template;
  /** The recipe to edit. Without it, the editor creates one. */
  saved?: Recipe;
}

export function RecipeEditor({ start, saved }: Props) {
  const { canEditShop } = useSession();
  const labelOf = useCategoryLabels();
  const [dialog, open] = useDialog();
  const theirs = toStableJson(start.rank);
  const { values, changed, isDirty, text } = useFormEdits({
    name: start.name,
    every: start.every,
    rank: theirs,
  });
  const rank = text("rank", { [theirs]: describeKeys(start.rank, labelOf) });
  const keys = JSON.parse(values.rank) as RankKey[];
  const usedIn = saved?.categories ?? [];

  async function save() {
    const [name, unfinished] = [values.name.trim(), keys.findIndex((key) => !isComplete(key))];
    if (!name) throw new Error("The name cannot be blank");
    if (name !== saved?.name && findNamesake(await readRecipes(), name, saved?.id))
      throw new Error(`There is a recipe called “${name}” already. Choose another name`);
    if (unfinished >= 0)
      throw new Error(`Rule ${unfinished + 1} needs a test. Add one, or remove the rule`);
    if (!saved) {
      await createRecipe({ name, every: values.every, rank: keys });
      return announce(`Created ${name}`);
    }
    const body = {
      name: changed.name && name,
      every: changed.every,
      rank: changed.rank ? keys : undefined,
      base_revision: saved.revision,
    };
    await call(api.PUT("/v1/recipes/{id}", { ...byId(saved.id), body }));
    announce(`Saved ${name}`);
  }

  const actions = saved && (
    <>
      <EditsButton label="Earlier versions" of={{ recipe: saved.id }} />
      {canEditShop && (
        <IconButton
          icon={Trash2}
          label="Delete the recipe"
          onClick={() => open((close) => <DeleteRecipeDialog recipe={saved} onClose={close} />)}
        />
      )}
    </>
  );

  return (
    <Page
      title={saved?.name ?? "New recipe"}
      above={<Link href="/recipes">Recipes</Link>}
      actions={actions}
    >
      <Content>
        <div className="recipe-editor">
          <section>
            {canEditShop ? (
              <Form
                action={saved ? "Save" : "Create"}
                isDirty={isDirty}
                onSubmit={save}
                onClose={leave}
              >
                <div className="pair">
                  <Input label="Name" maxLength={200} required {...text("name")} />
                  <Select label="Runs" options={EVERY} {...text("every", EVERY)} />
                </div>
                <KeysEditor
                  value={keys}
                  onChange={(next) => rank.onChange({ target: { value: toStableJson(next) } })}
                />
                {rank.warning && (
                  <p className="callout amber" role="alert">
                    {rank.warning}
                  </p>
                )}
                {usedIn.length > 0 && (
                  <p className="muted">
                    Saving reorders {pluralize(usedIn.length, "category", "categories")} at once.
                  </p>
                )}
              </Form>
            ) : (
              <>
                <h2>{describeRuns(start)}</h2>
                <Rules keys={keys} />
              </>
            )}
            {usedIn.length > 0 && (
              <>
                <h2>Used in</h2>
                <ul className="recipe-users">
                  {usedIn.map((id) => (
                    <li key={id}>
                      <CategoryLink id={id} />
                    </li>
                  ))}
                </ul>
              </>
            )}
          </section>
          <PreviewPanel keys={keys.filter(isComplete)} defaultCategory={usedIn[0]} />
        </div>
      </Content>
      {dialog}
    </Page>
  );
}

function PreviewPanel({ keys, defaultCategory }: { keys: RankKey[]; defaultCategory?: string }) {
  const first = useCategories().data?.find(({ size }) => size > 0)?.id;
  const [{ category = defaultCategory ?? first }, setParams] = useQueryParams<{
    category: string;
  }>();
  return (
    <section className="panel">
      <div className="phrase">
        <h2>Preview in</h2>
        <CategorySelect
          label="Preview in"
          value={category ?? ""}
          onChange={(id) => setParams({ category: id })}
        />
      </div>
      {category && keys.length > 0 ? (
        <Preview category={category} keys={keys} />
      ) : (
        <p className="muted">With a category and a finished rule, this shows what would move.</p>
      )}
    </section>
  );
}

function DeleteRecipeDialog({ recipe, onClose }: { recipe: Recipe; onClose: () => void }) {
  async function remove() {
    await deleteRecipe(recipe.id);
    announce(`Deleted ${recipe.name}`);
    leave();
  }
  return (
    <FormDialog
      title={`Delete ${recipe.name}?`}
      action="Delete"
      danger
      onSubmit={remove}
      onClose={onClose}
    >
      <p>Its past runs stay in History, where you can also bring it back.</p>
    </FormDialog>
  );
}
