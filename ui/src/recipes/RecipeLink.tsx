import { Link } from "wouter";
import { buildUrl } from "../lib/url";
import { describeRuns } from "./describe";
import { recipePath, useRecipe } from "./queries";

interface Props {
  recipe: string;
  /** The category that the recipe's page previews. */
  category?: string;
}

export function RecipeLink({ recipe: id, category }: Props) {
  return (
    <Link className="link" href={buildUrl(recipePath(id), { category })}>
      {useRecipe(id)?.name ?? id}
    </Link>
  );
}

/** Such as "Ranked by Bestsellers every hour". */
export function RankedBy(props: Props) {
  const recipe = useRecipe(props.recipe);
  return (
    <>
      Ranked by <RecipeLink {...props} />
      {recipe && ` ${describeRuns(recipe).toLowerCase()}`}
    </>
  );
}
