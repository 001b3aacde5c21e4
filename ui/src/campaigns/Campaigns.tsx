import { CalendarClock, Plus } from "lucide-react";
import { Link } from "wouter";
import { api, call } from "../api/client";
import type { Plan } from "../api/types";
import { useList } from "../api/useList";
import { CategoryLink } from "../categories/CategoryLink";
import { Button } from "../kit/Button";
import { Content, Page } from "../kit/Page";
import { Empty, Listed } from "../kit/states";
import { Table } from "../kit/Table";
import { useDialog } from "../kit/useDialog";
import { useSession } from "../session/session";
import { NewCampaignDialog } from "./dialogs";
import { describeSchedule, StatusBadge } from "./status";
import "./campaigns.css";

const GROUPS: [title: string, statuses: Plan["status"][]][] = [
  ["Needs attention", ["failed"]],
  ["Running", ["active"]],
  ["Coming up", ["scheduled"]],
  ["Drafts", ["draft"]],
  ["Past", ["applied", "ended", "missed", "cancelled"]],
];

export function CampaignsPage() {
  return (
    <Page title="Campaigns">
      <Campaigns />
    </Page>
  );
}

export function Campaigns({ category }: { category?: string }) {
  const { canEdit } = useSession();
  const [dialog, open] = useDialog();
  const plans = useList(["shop", "plans", category], (cursor) =>
    call(api.GET("/v1/plans", { params: { query: { category, cursor, limit: 500 } } })),
  );

  return (
    <Content>
      {category && canEdit && (
        <div className="row">
          <p className="grow muted">Arrange ahead of time. Shoppers see nothing until it starts.</p>
          <Button
            tone="primary"
            icon={Plus}
            onClick={() => open((close) => <NewCampaignDialog {...{ category }} onClose={close} />)}
          >
            New campaign
          </Button>
        </div>
      )}
      <Listed
        list={plans}
        empty={
          <Empty icon={CalendarClock} title="No campaigns yet">
            A campaign is an arrangement that starts, and may end, at a time that you set.
            {!category && canEdit && " Draft one from a category's Campaigns tab."}
          </Empty>
        }
      >
        {(items) =>
          GROUPS.map(([title, statuses]) => (
            <Group
              key={title}
              title={title}
              plans={items.filter((plan) => statuses.includes(plan.status))}
            />
          ))
        }
      </Listed>
      {dialog}
    </Content>
  );
}

function Group({ title, plans }: { title: string; plans: Plan[] }) {
  if (plans.length === 0) return null;
  const start = (plan: Plan) => Date.parse(plan.starts_at ?? "");
  const ordered = title === "Coming up" ? plans.toSorted((a, b) => start(a) - start(b)) : plans;
  return (
    <section className="campaigns">
      <h2>{title}</h2>
      <Table label={title} columns={["Campaign", "Category", "When", "By", "_Status"]}>
        {ordered.map((plan) => (
          <tr key={plan.id}>
            <td>
              <Link href={`/campaigns/${plan.id}`}>
                <strong>{plan.name}</strong>
              </Link>
            </td>
            <td>
              <CategoryLink id={plan.category} />
            </td>
            <td className="muted">{describeSchedule(plan)}</td>
            <td className="muted">{plan.author}</td>
            <td className="number">
              <StatusBadge plan={plan} />
            </td>
          </tr>
        ))}
      </Table>
    </section>
  );
}
