import { useQuery } from "@tanstack/react-query";
import { Play, TriangleAlert, WandSparkles } from "lucide-react";
import { explainFailure } from "../api/explain";
import type { Category } from "../api/types";
import { categoryQuery, useCategoryLabels } from "../categories/queries";
import type { Condition } from "../conditions/condition";
import { describeCondition } from "../conditions/describe";
import { Button } from "../kit/Button";
import { Menu } from "../kit/Menu";
import { useDialog } from "../kit/useDialog";
import { useSession } from "../session/session";
import { ruleCommands } from "./commands";
import { POLL_MS } from "./queries";
import { RankedBy, RecipeLink } from "./RecipeLink";
import "./recipes.css";

/** A campaign that orders the category overrules its own recipe, even if it has none itself. */
const recipeInForce = ({ recipe, ordering_plan }: Category) =>
  ordering_plan ? ordering_plan.recipe : recipe;

const hasRules = (category: Category) =>
  Boolean(category.recipe ?? category.members ?? recipeInForce(category));

/** Shows a category's recipe and membership rule, and a warning if either is failing. */
export function RulesBar({ category: id, onRun }: { category: string; onRun: () => void }) {
  const { canEdit } = useSession();
  const labelOf = useCategoryLabels();
  const [dialog, open] = useDialog();
  const category = useQuery({
    ...categoryQuery(id),
    refetchInterval: ({ state: { data } }) => Boolean(data && hasRules(data)) && POLL_MS,
  }).data;
  const members = category?.members && describeCondition(category.members as Condition, labelOf);

  return (
    <>
      {category && hasRules(category) && (
        <div className="banner rules-bar" role="group" aria-label="Rules">
          <WandSparkles />
          <p title={members ?? undefined} data-campaign={category.ordering_plan?.id}>
            <Ranking category={category} /> {members && `Members: ${members}.`}
          </p>
          {canEdit && recipeInForce(category) && (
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

function Ranking({ category: { id, recipe, ordering_plan: plan } }: { category: Category }) {
  const own = recipe && { recipe, category: id };
  if (!plan)
    return (
      own && (
        <>
          <RankedBy {...own} />.
        </>
      )
    );
  if (!plan.recipe) {
    return (
      own && (
        <>
          <RecipeLink {...own} /> waits for the end of {plan.name}, which has sorted this category.
        </>
      )
    );
  }
  return (
    <>
      <RankedBy recipe={plan.recipe} category={id} /> for {plan.name}.
      {own && recipe !== plan.recipe && (
        <>
          {" "}
          <RecipeLink {...own} /> waits for its end.
        </>
      )}
    </>
  );
}
