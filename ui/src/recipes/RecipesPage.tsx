/**
 * Recipes, which rank a category automatically, and rules that choose its members.
 *
 * A recipe is a list of sort keys (`keys.ts`), which the screen calls rules and `describe.ts` puts
 * into words. `RecipesPage` lists recipes, and `RecipeEditor` edits one in a `KeysEditor` beside a
 * `Preview` that the server ranks. `AttachDialog`, `MembersDialog` and `BulkDialog` apply them to
 * categories through `save.ts`, and `ConfirmMembersDialog` asks before a rule changes the members.
 * `RulesBar`, `Overview` and `PositionExplanation` show the outcome for one category, all
 * categories and one product.
 */
import { Plus, WandSparkles } from "lucide-react";
import { Link } from "wouter";
import { Content, Page } from "../kit/Page";
import { Empty, QueryLoader } from "../kit/states";
import { Table } from "../kit/Table";
import { buildUrl, useQueryParams } from "../lib/url";
import { oneOf } from "../lib/validators";
import { formatNumber } from "../lib/text";
import { useSession } from "../session/session";
import { NEW_KEYS, PRESETS, type Template } from "./keys";
import { recipePath, useRecipes, type Recipe } from "./queries";
import { RecipeEditor } from "./RecipeEditor";
import { Rules } from "./Rules";
import { describeRuns } from "./describe";
import "./recipes.css";

const TEMPLATES: Record<string, Template> = {
  ...PRESETS,
  blank: { name: "", every: "day", rank: [NEW_KEYS.by] },
};

const startPath = (start: string) => buildUrl("/recipes", { start });

export function RecipesPage() {
  const { canEditShop } = useSession();
  const [{ start }] = useQueryParams<{ start: string }>({ start: oneOf(TEMPLATES) });
  const recipes = useRecipes();
  if (start) return <RecipeEditor key={start} start={TEMPLATES[start]!} />;

  const create = canEditShop && (
    <Link className="button primary" href={startPath("blank")}>
      <Plus />
      New recipe
    </Link>
  );
  return (
    <Page title="Recipes" actions={create}>
      <Content>
        <QueryLoader query={recipes}>{(all) => <RecipeTable recipes={all} />}</QueryLoader>
        {canEditShop && (
          <section>
            <h2>Start from</h2>
            <div className="recipe-presets">
              {Object.entries(PRESETS).map(([id, { name, rank }]) => (
                <Link key={id} className="panel" href={startPath(id)}>
                  <strong>{name}</strong>
                  <Rules keys={rank} />
                </Link>
              ))}
            </div>
          </section>
        )}
      </Content>
    </Page>
  );
}

function RecipeTable({ recipes }: { recipes: Recipe[] }) {
  if (recipes.length === 0) {
    return (
      <Empty icon={WandSparkles} title="No recipes yet">
        A recipe keeps a category in order by rules, around the products that you place by hand.
      </Empty>
    );
  }
  return (
    <Table label="Recipes" columns={["Recipe", "_Rules", "Runs", "#Categories"]}>
      {recipes.map(({ id, name, rank, every, categories }) => (
        <tr key={id}>
          <td>
            <Link href={recipePath(id)}>
              <strong>{name}</strong>
            </Link>
          </td>
          <td className="rules-cell">
            <Rules keys={rank} />
          </td>
          <td className="unbroken">{describeRuns({ name, rank, every })}</td>
          <td className="number">{formatNumber(categories.length)}</td>
        </tr>
      ))}
    </Table>
  );
}
