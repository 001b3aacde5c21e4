import { CalendarClock } from "lucide-react";
import { Fragment } from "react";
import { Link } from "wouter";
import { describeUntil } from "../arrange/describe";
import { pluralize } from "../lib/text";
import { categoryPath } from "../lib/url";
import { useRunningPlans } from "./queries";
import { CampaignLink } from "./status";
import "./campaigns.css";

const MAX_NAMED = 2;

/** Says which campaigns are running in a category, and until when. */
export function RunningBanner({ category }: { category: string }) {
  const plans = useRunningPlans(category).data ?? [];
  const more = plans.length - MAX_NAMED;
  if (plans.length === 0) return null;
  return (
    <p className="banner accent running-banner" role="group" aria-label="Running campaigns">
      <CalendarClock />
      <span className="grow">
        {plans.slice(0, MAX_NAMED).map((plan, nth) => (
          <Fragment key={plan.id}>
            {nth === 0 ? "The campaign" : "So is"} <CampaignLink plan={plan} />
            {nth === 0 && " is running"}
            {plan.test && " as a test"}
            {describeUntil(plan.ends_at) || ", with no end"}
            {plan.test && `, and is ${plan.change ? "on" : "off"} for now`}.{" "}
          </Fragment>
        ))}
        {more > 0 && (
          <Link className="link" href={categoryPath(category, "campaigns")}>
            And {pluralize(more, "other")}
          </Link>
        )}
      </span>
    </p>
  );
}
