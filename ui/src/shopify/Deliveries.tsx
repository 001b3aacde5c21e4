import { Send } from "lucide-react";
import { Link } from "wouter";
import { api, call } from "../api/client";
import type { Schemas } from "../api/types";
import { useInfiniteList } from "../api/useInfiniteList";
import { Badge } from "../kit/Badge";
import { Content } from "../kit/Page";
import { Empty, InfiniteList } from "../kit/states";
import { Table } from "../kit/Table";
import { buildUrl, categoryPath } from "../lib/url";
import { pluralize, toSentence } from "../lib/text";
import { formatExactDateTime } from "../lib/time";

const TARGETS = { shopify: "Shopify", webhook: "Webhook" };
const POLL_MS = 3000;

/** When each version of a category reached the shop. */
export function Deliveries({ category: id }: { category: string }) {
  const read = (cursor?: string) =>
    call(
      api.GET("/v1/categories/{id}/deliveries", { params: { path: { id }, query: { cursor } } }),
    );
  const list = useInfiniteList(["category", id, "deliveries"], read, POLL_MS);
  const empty = (
    <Empty icon={Send} title="Nothing has been sent">
      Each version that reaches Shopify or the shop's webhook is listed here, with the time.
    </Empty>
  );
  return (
    <Content>
      <InfiniteList list={list} empty={empty}>
        {(items) => (
          <Table label="Deliveries" columns={["Time", "_Version", "To", "Outcome"]}>
            {items.map((delivery) => (
              <tr key={delivery.at + delivery.to}>
                <td className="unbroken">{formatExactDateTime(delivery.at)}</td>
                <td className="unbroken">
                  <Link href={buildUrl(categoryPath(id), { version: delivery.version })}>
                    Version {delivery.version}
                  </Link>
                </td>
                <td>{TARGETS[delivery.to]}</td>
                <td>
                  <DeliveryOutcome {...delivery} />
                </td>
              </tr>
            ))}
          </Table>
        )}
      </InfiniteList>
    </Content>
  );
}

function DeliveryOutcome({ to, error, moves, corrected }: Schemas["Delivery"]) {
  if (error) {
    return (
      <>
        <Badge tone="danger">Failed</Badge> {toSentence(error)}
      </>
    );
  }
  return (
    <>
      <Badge tone="accent">{to === "shopify" ? "Went live" : "Received"}</Badge>{" "}
      {moves !== null && pluralize(moves, "move")}
      {corrected && ", to put back a reorder made in Shopify"}
    </>
  );
}
