import { useQuery } from "@tanstack/react-query";
import { Play, TriangleAlert, WandSparkles } from "lucide-react";
import { Link } from "wouter";
import { explainFailure } from "../api/explain";
import { categoryQuery, useCategoryLabels } from "../categories/queries";
import type { Condition } from "../conditions/condition";
import { describeCondition } from "../conditions/describe";
import { Button } from "../kit/Button";
import { Menu } from "../kit/Menu";
import { useDialog } from "../kit/useDialog";
import { buildUrl } from "../lib/url";
import { useSession } from "../session/session";
import { ruleCommands } from "./commands";
import { recipePath, POLL_MS, useRecipes } from "./queries";
import { describeRuns } from "./describe";
import "./recipes.css";

/** Shows a category's recipe and membership rule, and a warning if either is failing. */
export function RulesBar({ category: id, onRun }: { category: string; onRun: () => void }) {
  const { canEdit } = useSession();
  const labelOf = useCategoryLabels();
  const [dialog, open] = useDialog();
  const category = useQuery({
    ...categoryQuery(id),
    refetchInterval: ({ state: { data } }) => Boolean(data?.recipe ?? data?.members) && POLL_MS,
  }).data;
  const recipe = useRecipes(Boolean(category?.recipe)).data?.find(
    (it) => it.id === category?.recipe,
  );
  const members = category?.members && describeCondition(category.members as Condition, labelOf);

  return (
    <>
      {category && (category.recipe ?? members) && (
        <div className="banner rules-bar" role="group" aria-label="Rules">
          <WandSparkles />
          <p title={members ?? undefined}>
            {recipe && (
              <>
                Ranked by{" "}
                <Link className="link" href={buildUrl(recipePath(recipe.id), { category: id })}>
                  {recipe.name}
                </Link>{" "}
                {describeRuns(recipe).toLowerCase()}.{" "}
              </>
            )}
            {members && `Members: ${members}.`}
          </p>
          {canEdit && category.recipe && (
            <Button tone="quiet" icon={Play} onClick={onRun}>
              Run now
            </Button>
          )}
          {canEdit && <Menu label="Change the rules" commands={ruleCommands(category, open)} />}
        </div>
      )}
      {category?.error && (
        <p className="banner danger" role="alert">
          <TriangleAlert />
          <span className="grow">
            This category is not being kept fresh. {explainFailure(category.problem)} Its order
            stays as it is, and Endcap keeps trying.
          </span>
        </p>
      )}
      {dialog}
    </>
  );
}
