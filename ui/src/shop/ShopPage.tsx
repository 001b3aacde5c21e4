/**
 * The connected shop, whatever its platform. The server does the syncing, and `queries.ts` polls its state.
 *
 * `ShopPage` shows what was pulled, or `SetupInstructions` if no shop is connected. `PendingRemovals`
 * confirms a large removal. Pushing an order is Shopify's alone, and is in `../shopify`.
 */
import { useMutation } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { explain } from "../api/explain";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { warn } from "../kit/Toasts";
import { Content, Page } from "../kit/Page";
import { QueryLoader } from "../kit/states";
import { Table } from "../kit/Table";
import { Segmented } from "../kit/Segmented";
import { pluralize, toSentence } from "../lib/text";
import { useSession } from "../session/session";
import { PendingRemovals } from "./PendingRemovals";
import { PLATFORMS, syncShop, useShop, type Platform, type ShopStatus } from "./queries";
import { SetupInstructions } from "./SetupInstructions";
import { formatRecent } from "../shopify/labels";
import { PushedCollections } from "../shopify/PushedCollections";
import "./shop.css";

const PARTS = [
  ["connection", "Connection", "Endcap may sign in to the shop"],
  ["products", "Products", "With variants, prices, stock, tags and launch dates"],
  ["collections", "Collections", "And which products they have"],
  ["orders", "Orders", "Counted as sales and revenue"],
] as const;

export function ShopPage() {
  const { canEdit } = useSession();
  const query = useShop();
  const syncNow = useMutation({
    mutationFn: () => syncShop(),
    onError: (error) => warn(explain(error)),
    onSettled: () => query.refetch(),
  });
  const isSyncing = syncNow.isPending || query.data?.syncing;
  const action = canEdit && query.data?.configured && (
    <Button icon={RefreshCw} disabled={isSyncing} onClick={() => syncNow.mutate()}>
      {isSyncing ? "Syncing…" : "Sync now"}
    </Button>
  );
  const platform = query.data?.configured && query.data.platform;
  return (
    <Page title={platform ? PLATFORMS[platform] : "Shop"} note={query.data?.shop} actions={action}>
      <Content>
        <QueryLoader query={query}>
          {(status) =>
            platform ? <Connected {...{ status, platform }} /> : <Unconnected {...status} />
          }
        </QueryLoader>
      </Content>
    </Page>
  );
}

function Unconnected({ shop, platform }: ShopStatus) {
  const [chosen, setChosen] = useState(platform ?? "shopify");
  return (
    <>
      {shop && (
        <p className="callout amber">
          Endcap has pulled {shop} before, but now runs without its settings, so it does not sync by
          itself.
        </p>
      )}
      <section className="panel">
        <h2>Connect your shop</h2>
        <p className="muted">
          Endcap then keeps its catalog and sales in step with the shop. On any other platform, have
          the shop's product feed imported on a schedule.
        </p>
        <div className="shop-platforms">
          <Segmented label="Platform" options={PLATFORMS} value={chosen} onChange={setChosen} />
        </div>
        <SetupInstructions platform={chosen} />
      </section>
    </>
  );
}

function Connected({ status, platform }: { status: ShopStatus; platform: Platform }) {
  return (
    <>
      {status.held && <PendingRemovals {...status.held} platform={platform} />}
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
      {platform === "shopify" ? (
        <PushedCollections categories={status.categories} />
      ) : (
        <section>
          <h2>To the storefront</h2>
          <p className="muted">
            {PLATFORMS[platform]} keeps no order of its own, so Endcap writes nothing to it. The
            storefront asks Endcap for the order of the shop's{" "}
            <Link href="/">{pluralize(status.categories.length, "category", "categories")}</Link>.
          </p>
        </section>
      )}
      <details open={Boolean(status.connection.error)}>
        <summary>How the shop is connected</summary>
        <SetupInstructions platform={platform} />
      </details>
    </>
  );
}

function PartBadge({ status, part }: { status: ShopStatus; part: (typeof PARTS)[number][0] }) {
  const { error, synced_at } = status[part];
  if (error) return <Badge tone="danger">Failing</Badge>;
  if (!synced_at) return <Badge>Not yet</Badge>;
  const isBlocked = status.connection.error ?? (part === "collections" && status.products.error);
  const time = formatRecent(synced_at);
  return isBlocked ? <Badge>As of {time}</Badge> : <Badge tone="accent">Synced at {time}</Badge>;
}
