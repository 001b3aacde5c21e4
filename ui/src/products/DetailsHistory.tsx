import { useState } from "react";
import { api, call } from "../api/client";
import { useInfiniteList } from "../api/useInfiniteList";
import { Actor } from "../audit/Actor";
import { InfiniteList } from "../kit/states";
import { toSentence } from "../lib/text";
import { formatDateTime } from "../lib/time";
import { useDescribeChanges } from "./changes";

/** Who changed a product's details, and when. It is read only once someone opens it. */
export function DetailsHistory({ product }: { product: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="folded" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Changes to its details</summary>
      {isOpen && <Changes product={product} />}
    </details>
  );
}

function Changes({ product: id }: { product: string }) {
  const describeChanges = useDescribeChanges();
  const changes = useInfiniteList(["shop", "product", id, "history"], (cursor) =>
    call(
      api.GET("/v1/products/{id}/history", {
        params: { path: { id }, query: { cursor, limit: 20 } },
      }),
    ),
  );
  return (
    <InfiniteList list={changes} empty={null}>
      {(items) => (
        <ul>
          {items.map((item) => (
            <li key={item.change}>
              {" "}
              <p>{toSentence(describeChanges(item.fields) || "first recorded")}</p>{" "}
              <small>
                <Actor of={item} /> ·{" "}
                {[formatDateTime(item.at), item.reason].filter(Boolean).join(" · ")}
              </small>
            </li>
          ))}
        </ul>
      )}
    </InfiniteList>
  );
}
