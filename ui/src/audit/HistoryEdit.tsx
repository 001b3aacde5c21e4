import { Link } from "wouter";
import { useStepNames } from "../campaigns/useStepNames";
import { formatExactTime } from "../lib/time";
import { recipePath, useRecipeNames } from "../recipes/queries";
import { BringBackRecipe } from "../recovery/BringBackRecipe";
import { Actor } from "./Actor";
import { describedSteps, describeEdit } from "./describeEdit";
import type { Edit } from "./useEdits";

const VERBS: Record<Edit["action"], string> = {
  create: "created",
  edit: "edited",
  delete: "deleted",
  publish: "published",
  end: "ended",
  submit: "asked for approval of",
  approve: "approved",
  reject: "sent back",
};

/** One edit to a recipe or a campaign. */
export function HistoryEdit({ edit }: { edit: Edit }) {
  const { at, kind, id, action, before, after } = edit;
  const recipe = useRecipeNames(kind === "plan" && Boolean(after?.recipe ?? before?.recipe));
  const lines = describeEdit(edit, { ...useStepNames(describedSteps(edit)), recipe });
  const name = <strong>{(after ?? before)?.name}</strong>;
  const path = kind === "recipe" ? recipePath(id) : `/campaigns/${id}`;
  return (
    <li className="change">
      <time dateTime={at}>{formatExactTime(at)}</time>
      <div className="grow change-part">
        <div className="grow">
          <p>
            <Actor of={edit} /> {VERBS[action]} the {kind === "recipe" ? "recipe" : "campaign"}{" "}
            {after ? <Link href={path}>{name}</Link> : name}
          </p>
          <ul className="change-details">
            {lines.map((line, nth) => (
              <li key={nth}>{line}</li>
            ))}
          </ul>
        </div>
        {kind === "recipe" && before && <BringBackRecipe version={before} />}
      </div>
    </li>
  );
}
