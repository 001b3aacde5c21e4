import { useQuery } from "@tanstack/react-query";
import { RotateCcw } from "lucide-react";
import { api, byId, call } from "../api/client";
import { CategoryLink } from "../categories/CategoryLink";
import { toStableJson } from "../conditions/condition";
import { Button } from "../kit/Button";
import { FormDialog } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { useDialog } from "../kit/useDialog";
import { pluralize } from "../lib/text";
import { describeRuns } from "../recipes/describe";
import type { Template } from "../recipes/keys";
import { Preview } from "../recipes/Preview";
import { recipesQuery, useRecipe, type Recipe } from "../recipes/queries";
import { Rules } from "../recipes/Rules";
import { useSession } from "../session/session";

const toTemplate = ({ name, rank, every }: Recipe): Template => ({ name, rank, every });

/** A button that saves an earlier version of a recipe again, unless the recipe is like that now. */
export function BringBackRecipe({ version }: { version: Recipe }) {
  const { canEditShop } = useSession();
  const [dialog, open] = useDialog();
  const recipes = useQuery({ ...recipesQuery, enabled: canEditShop }).data;
  if (!canEditShop || !recipes) return null;
  const current = recipes.find(({ id }) => id === version.id);
  const isCurrent =
    current && toStableJson(toTemplate(current)) === toStableJson(toTemplate(version));
  return (
    <>
      {!isCurrent && (
        <Button
          icon={RotateCcw}
          tone="quiet"
          onClick={() => open((close) => <BringBackDialog version={version} onClose={close} />)}
        >
          {current ? "Bring back the version before…" : "Bring it back…"}
        </Button>
      )}
      {dialog}
    </>
  );
}

function BringBackDialog({ version, onClose }: { version: Recipe; onClose: () => void }) {
  const current = useRecipe(version.id);
  const usedIn = current?.categories ?? [];
  async function save() {
    const body = { ...toTemplate(version), base_revision: current?.revision ?? 0 };
    await call(api.PUT("/v1/recipes/{id}", { ...byId(version.id), body }));
    announce(`Brought back ${version.name}`);
  }
  return (
    <FormDialog
      title={`Bring back ${current ? "this version of " : ""}${version.name}?`}
      action="Bring back"
      onSubmit={save}
      onClose={onClose}
    >
      <section>
        <h3>{describeRuns(version)}</h3>
        <Rules keys={version.rank} />
      </section>
      {usedIn[0] ? (
        <section>
          <p>
            This reorders {pluralize(usedIn.length, "category", "categories")} at once. In{" "}
            <CategoryLink id={usedIn[0]} />:
          </p>
          <Preview category={usedIn[0]} keys={version.rank} />
        </section>
      ) : (
        <p>No category has this recipe, so no order changes.</p>
      )}
    </FormDialog>
  );
}
