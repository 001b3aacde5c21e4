import { useState } from "react";
import { api, call } from "../api/client";
import { useList } from "../api/useList";
import { Listed } from "../kit/states";
import { plainActor } from "../lib/actors";
import { sentence } from "../lib/text";
import { formatMoment } from "../lib/time";
import { describeChanges } from "./changes";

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
  const changes = useList(["shop", "product", id, "history"], (cursor) =>
    call(
      api.GET("/v1/products/{id}/history", {
        params: { path: { id }, query: { cursor, limit: 20 } },
      }),
    ),
  );
  return (
    <Listed list={changes} empty={null}>
      {(items) => (
        <ul>
          {items.map(({ change, at, actor, reason, fields }) => (
            <li key={change}>
              <p>{sentence(describeChanges(fields) || "first recorded")}</p>
              <small>
                {[plainActor(actor), formatMoment(at), reason].filter(Boolean).join(" · ")}
              </small>
            </li>
          ))}
        </ul>
      )}
    </Listed>
  );
}
