/**
 * Campaigns, which are changes to one or more categories that apply at a set time. The API calls
 * them plans, and calls their steps `ops`.
 *
 * `Campaigns` lists them under a `Calendar`, and `CampaignPage` shows one. Until it starts, `Draft`
 * opens the order editor on its preview, where each edit appends a step. `dialogs.tsx` creates,
 * schedules, publishes, ends and deletes campaigns. Edits go through `save.ts`, which reapplies
 * them if a colleague saved first. `approval.tsx` puts a second person before the start, who compares
 * `BeforeAndAfter`; `Proposing` is a category as a contributor arranges it. `RunningBanner` tells a category's grid of those that run there.
 */
import { CalendarClock, Plus } from "lucide-react";
import { Link } from "wouter";
import type { Plan } from "../api/types";
import { Button } from "../kit/Button";
import { Content, Page } from "../kit/Page";
import { Empty, QueryLoader, ShowMoreList } from "../kit/states";
import { Table } from "../kit/Table";
import { useDialog } from "../kit/useDialog";
import { useSession } from "../session/session";
import { Authorship } from "./approval";
import { Calendar } from "./Calendar";
import { NewCampaignDialog } from "./dialogs";
import { usePlans } from "./queries";
import { describeSchedule, CampaignScope, RUNNING, StatusBadge } from "./status";
import "./campaigns.css";

const GROUPS: [title: string, statuses: Plan["status"][]][] = [
  ["Needs attention", ["failed", "missed"]],
  ["Waiting for approval", ["submitted"]],
  ["Running", RUNNING],
  ["Coming up", ["scheduled"]],
  ["Drafts", ["draft"]],
  ["Past", ["ended"]],
];

export function CampaignsPage() {
  return (
    <Page title="Campaigns" actions={<NewCampaign />}>
      <Campaigns />
    </Page>
  );
}

export function Campaigns({ category }: { category?: string }) {
  const plans = usePlans(category);
  return (
    <Content>
      {category && (
        <div className="row">
          <p className="grow muted">Arrange ahead of time. Shoppers see nothing until it starts.</p>
          <NewCampaign category={category} />
        </div>
      )}
      <QueryLoader query={plans}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={CalendarClock} title="No campaigns yet">
              A campaign is an arrangement of one category or many that starts, and may end, at a
              time that you set.
            </Empty>
          ) : (
            <>
              <Calendar plans={all} now={plans.dataUpdatedAt} />
              {GROUPS.map(([title, statuses]) => (
                <CampaignGroup
                  key={title}
                  title={title}
                  plans={all.filter((plan) => statuses.includes(plan.status))}
                />
              ))}
            </>
          )
        }
      </QueryLoader>
    </Content>
  );
}

function NewCampaign({ category }: { category?: string }) {
  const [dialog, open] = useDialog();
  if (!useSession().canDraft) return null;
  return (
    <>
      <Button
        tone="primary"
        icon={Plus}
        onClick={() => open((close) => <NewCampaignDialog category={category} onClose={close} />)}
      >
        New campaign
      </Button>
      {dialog}
    </>
  );
}

function CampaignGroup({ title, plans }: { title: string; plans: Plan[] }) {
  if (plans.length === 0) return null;
  const start = (plan: Plan) => Date.parse(plan.starts_at ?? "");
  const ordered = title === "Coming up" ? plans.toSorted((a, b) => start(a) - start(b)) : plans;
  return (
    <section className="campaigns">
      <h2>{title}</h2>
      <ShowMoreList items={ordered} size={50}>
        {(shown) => (
          <Table label={title} columns={["Campaign", "In", "When", "By", "_Status"]}>
            {shown.map((plan) => (
              <tr key={plan.id}>
                <td>
                  <Link href={`/campaigns/${plan.id}`}>
                    <strong>{plan.name}</strong>
                  </Link>
                </td>
                <td>
                  <CampaignScope plan={plan} />
                </td>
                <td className="muted">{describeSchedule(plan)}</td>
                <td className="muted">
                  <Authorship plan={plan} />
                </td>
                <td className="number">
                  <StatusBadge plan={plan} />
                </td>
              </tr>
            ))}
          </Table>
        )}
      </ShowMoreList>
    </section>
  );
}
