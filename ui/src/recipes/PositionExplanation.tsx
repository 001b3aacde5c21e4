import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import type { Schemas } from "../api/types";
import { describeUntil } from "../arrange/describe";
import { Actor } from "../audit/Actor";
import { readPlan } from "../campaigns/queries";
import { CampaignLink } from "../campaigns/status";
import { useCategoryLabels } from "../categories/queries";
import { isSystemActor } from "../lib/actors";
import { formatDateTime } from "../lib/time";
import { PLATFORMS, type Platform } from "../shop/queries";
import type { RankKey } from "./keys";
import { recipePath } from "./queries";
import { describeKey, describeValue } from "./describe";
import "./recipes.css";

type Origin = Schemas["Origin"];
type Hold = Pick<Schemas["Decisions"], "held" | "held_last" | "held_until">;

const SORTS: Record<string, string> = {
  sort: "Sorted here with the whole category",
  copy: "Placed here when another category's order was copied",
  rank: "Ranked here in a recipe's run",
  restore: "Put back here when an earlier order was restored",
  reorder: "Placed here when the whole order was set",
};

/** What put a product where it is: a person, a campaign, or a recipe with the values that it saw. */
export function PositionExplanation({ why, hold }: { why: Schemas["Why"]; hold: Hold }) {
  const { placed, ranked, added, pinned, held, hidden } = why;
  const isWhereAdded = placed?.change === added?.change && !placed?.sort;
  // Only a product that was away has a place from before it joined.
  const hasReturned = placed && added && placed.version < added.version;
  return (
    <section className="why" aria-label="Why is it here?">
      <h3>Why is it here?</h3>
      {pinned && <OriginLine done="Pinned" origin={pinned} />}
      {hidden && <OriginLine done="Hidden" origin={hidden} />}
      {ranked && <Ranked ranked={ranked} />}
      {!ranked && placed && !isWhereAdded && (
        <OriginLine done={SORTS[placed.sort ?? ""] ?? "Placed"} origin={placed} />
      )}
      {held && held.change !== placed?.change && <OriginLine done="Held" origin={held} />}
      {hold.held && <p>{describeHold(hold)}</p>}
      {added && (
        <OriginLine
          done={hasReturned ? "Brought back to its place" : "Added to the category"}
          origin={added}
        />
      )}
    </section>
  );
}

const describeHold = ({ held_last, held_until }: Hold) =>
  held_last
    ? `It is held last${describeUntil(held_until)}, so it stays at the end however many products join.`
    : `It is held${describeUntil(held_until)}, so recipes, sorts and new products go around it.`;

function Ranked({ ranked: { recipe, name, at, values } }: { ranked: Schemas["RankedBy"] }) {
  const category = useCategoryLabels();
  return (
    <>
      <p>
        Ranked by{" "}
        {recipe ? (
          <Link className="link" href={recipePath(recipe)}>
            {name ?? recipe}
          </Link>
        ) : (
          "rules that were run once"
        )}{" "}
        <small>{formatDateTime(at)}</small>
      </p>
      <dl>
        {values.map(({ key, value }, nth) => (
          <div key={nth}>
            <dt>{describeKey(key as RankKey, category)}</dt>
            <dd>{describeValue(key as RankKey, value)}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

function OriginLine({ done, origin }: { done: string; origin: Origin }) {
  const { at, reason, plan, source } = origin;
  const hasUserReason = reason && !plan && source !== "recipe";
  return (
    <p>
      {done} {plan ? <ByCampaign id={plan} isEnd={source === "plan_end"} /> : byWhom(origin)}
      {hasUserReason && `: “${reason}”`} <small>{formatDateTime(at)}</small>
    </p>
  );
}

function byWhom(origin: Origin) {
  const { source, actor } = origin;
  if (source === "rule") return "by its rule for members";
  if (source === "recipe") return "by its recipe";
  if (source in PLATFORMS && isSystemActor(actor))
    return `by the ${PLATFORMS[source as Platform]} sync`;
  const who = isSystemActor(actor) ? "Endcap" : <Actor of={origin} />;
  if (source === "undo") return <>when {who} undid a change</>;
  return (
    <>
      {source === "import" && "in an import "}by {who}
    </>
  );
}

function ByCampaign({ id, isEnd }: { id: string; isEnd: boolean }) {
  const { data } = useQuery({ queryKey: ["plan", id], queryFn: () => readPlan(id) });
  return (
    <>
      {isEnd ? "at the end of " : "by "}
      {data ? (
        <>
          the campaign <CampaignLink plan={data} />
        </>
      ) : (
        "a campaign"
      )}
    </>
  );
}
