/**
 * The status and controls of the Shopify connection. The server does the syncing, and `queries.ts`
 * polls its state.
 *
 * `ShopifyPage` shows what was pulled from the shop and which collections are pushed to it, or
 * `SetupInstructions` if no shop is connected. `PendingRemovals` confirms a large removal.
 * `PushDialog` previews and starts the push of a category's order, `PushControls` shows its status
 * on the category's page, and `Deliveries` lists each version that was sent.
 */
import { useMutation } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { Link } from "wouter";
import { api, call } from "../api/client";
import { explain } from "../api/explain";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { warn } from "../kit/Toasts";
import { Content, Page } from "../kit/Page";
import { QueryLoader, ShowMoreList } from "../kit/states";
import { Table } from "../kit/Table";
import { useDialog } from "../kit/useDialog";
import { categoryPath } from "../lib/url";
import { toSentence } from "../lib/text";
import { useSession } from "../session/session";
import { PendingRemovals } from "./PendingRemovals";
import { PushBadge } from "./PushBadge";
import { PushDialog, StopDialog } from "./PushDialog";
import { useShopify, type PushStatus, type ShopifyStatus } from "./queries";
import { SetupInstructions } from "./SetupInstructions";
import { formatRecent } from "./labels";
import "./shopify.css";

const PARTS = [
  ["connection", "Connection", "The app may sign in to the shop"],
  ["products", "Products", "With variants, tags, stock and launch dates"],
  ["collections", "Collections", "And which products they have"],
  ["orders", "Orders", "Counted as sales and revenue"],
] as const;

export function ShopifyPage() {
  const { canEdit } = useSession();
  const query = useShopify();
  const syncNow = useMutation({
    mutationFn: () => call(api.POST("/v1/shopify/sync", { body: {} })),
    onError: (error) => warn(explain(error)),
    onSettled: () => query.refetch(),
  });
  const isSyncing = syncNow.isPending || query.data?.syncing;
  const action = canEdit && query.data?.configured && (
    <Button icon={RefreshCw} disabled={isSyncing} onClick={() => syncNow.mutate()}>
      {isSyncing ? "Syncing…" : "Sync now"}
    </Button>
  );
  return (
    <Page title="Shopify" note={query.data?.shop} actions={action}>
      <Content>
        <QueryLoader query={query}>
          {(status) =>
            status.configured ? <Connected status={status} /> : <Unconnected {...status} />
          }
        </QueryLoader>
      </Content>
    </Page>
  );
}

function Unconnected({ shop }: ShopifyStatus) {
  return (
    <>
      {shop && (
        <p className="callout amber">
          Endcap has pulled {shop} before, but now runs without its settings, so it does not sync by
          itself.
        </p>
      )}
      <section className="panel">
        <h2>Connect a Shopify shop</h2>
        <p className="muted">
          Endcap then keeps its catalog in step with the shop, and puts collections in your order.
        </p>
        <SetupInstructions />
      </section>
    </>
  );
}

function Connected({ status }: { status: ShopifyStatus }) {
  return (
    <>
      {status.held && <PendingRemovals {...status.held} />}
      {status.warnings.map((warning) => (
        <p key={warning} className="callout amber">
          {toSentence(warning)}
        </p>
      ))}
      <section>
        <h2>From the shop</h2>
        <Table label="From the shop" columns={["Part", "State", "Details"]}>
          {PARTS.map(([part, name, about]) => (
            <tr key={part}>
              <td>
                <strong>{name}</strong>
              </td>
              <td>
                <PartBadge status={status} part={part} />
              </td>
              <td className={status[part].error ? undefined : "muted"}>
                {status[part].error ? toSentence(status[part].error) : about}
              </td>
            </tr>
          ))}
        </Table>
      </section>
      <Collections categories={status.categories} />
      <details open={Boolean(status.connection.error)}>
        <summary>How the shop is connected</summary>
        <SetupInstructions />
      </details>
    </>
  );
}

function PartBadge({ status, part }: { status: ShopifyStatus; part: (typeof PARTS)[number][0] }) {
  const { error, synced_at } = status[part];
  if (error) return <Badge tone="danger">Failing</Badge>;
  if (!synced_at) return <Badge>Not yet</Badge>;
  const isBlocked = status.connection.error ?? (part === "collections" && status.products.error);
  const time = formatRecent(synced_at);
  return isBlocked ? <Badge>As of {time}</Badge> : <Badge tone="accent">Synced at {time}</Badge>;
}

function Collections({ categories }: { categories: PushStatus[] }) {
  const { canEdit } = useSession();
  const [dialog, open] = useDialog();
  const sorted = categories.toSorted(
    (a, b) => Number(b.state === "failed") - Number(a.state === "failed"),
  );
  function toggle({ category: id, name, state }: PushStatus) {
    const Dialog = state === "off" ? PushDialog : StopDialog;
    open((close) => <Dialog {...{ id, name }} onClose={close} />);
  }
  if (sorted.length === 0) return null;
  return (
    <section>
      <h2>To the shop</h2>
      <ShowMoreList items={sorted} size={50}>
        {(shown) => (
          <Table label="To the shop" columns={["Collection", "State", "Details", "_Actions"]}>
            {shown.map((one) => (
              <tr key={one.category}>
                <td>
                  <Link href={categoryPath(one.category)}>
                    <strong>{one.name}</strong>
                  </Link>
                </td>
                <td>
                  <PushBadge status={one} />
                </td>
                <td>
                  {one.error
                    ? toSentence(one.error)
                    : one.corrected_at &&
                      `A reorder made in Shopify was put back at ${formatRecent(one.corrected_at)}.`}
                </td>
                <td className="number">
                  {canEdit && (
                    <Button tone="quiet" onClick={() => toggle(one)}>
                      {one.state === "off" ? "Send to the shop…" : "Stop sending…"}
                    </Button>
                  )}
                </td>
              </tr>
            ))}
          </Table>
        )}
      </ShowMoreList>
      {dialog}
    </section>
  );
}
