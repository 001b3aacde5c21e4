import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, byId, call } from "../api/client";
import type { Schemas } from "../api/types";
import { useRecipeOffer } from "../arrange/dialogs/useRecipeOffer";
import { Badge } from "../kit/Badge";
import { FormDialog } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { Segmented } from "../kit/Segmented";
import { QueryLoader } from "../kit/states";
import { Table } from "../kit/Table";
import { pluralize, formatNumber } from "../lib/text";
import { setPush } from "./queries";
import "./shopify.css";

const STARTS = { endcap: "Send this order", shop: "Take the shop's order" };

interface Props {
  id: string;
  name: string;
  onClose: () => void;
}

export function PushDialog({ id, name, onClose }: Props) {
  const [start, setStart] = useState<keyof typeof STARTS>("endcap");
  const preview = useQuery({
    queryKey: ["category", id, "shopify", "preview"],
    queryFn: () => call(api.GET("/v1/categories/{id}/shopify/preview", byId(id))),
    gcTime: 0,
  });

  const { offer, accept } = useRecipeOffer({ category: id });
  async function switchOn() {
    if (start === "shop") await call(api.POST("/v1/categories/{id}/shopify/take-order", byId(id)));
    if (start === "shop") await accept();
    await setPush(id, true);
    announce(`The shop now follows the order of ${name}`);
  }

  return (
    <FormDialog
      title={`Send ${name} to the shop`}
      shape="wide"
      action={start === "shop" ? "Take it and switch on" : "Switch on"}
      disabled={!preview.data}
      onSubmit={switchOn}
      onClose={onClose}
    >
      <p>
        From now on, Shopify gets every change to this order within seconds, and a reorder made in
        Shopify is put back.
      </p>
      <QueryLoader query={preview}>
        {({ manual, moves, items }) => (
          <>
            {!manual && (
              <p className="callout amber">
                Shopify sorts this collection by itself. It will be sorted manually instead.
              </p>
            )}
            {moves === 0 ? (
              <p className="callout">The shop has this order already, so nothing moves.</p>
            ) : (
              <div>
                <Segmented label="Start from" options={STARTS} value={start} onChange={setStart} />
              </div>
            )}
            {moves > 0 && start === "endcap" && <Moves {...{ moves, items }} />}
            {moves > 0 && start === "shop" && (
              <p className="callout">
                The order here becomes what the shop shows now, as a change that you can undo. Pins,
                hidden products and the rule for sold-out ones still apply.{" "}
              </p>
            )}
            {moves > 0 && start === "shop" && offer}
          </>
        )}
      </QueryLoader>
    </FormDialog>
  );
}

function Moves({ moves, items }: Pick<Schemas["PushPreview"], "moves" | "items">) {
  return (
    <>
      <strong>
        {pluralize(moves, "product")} will move in the shop
        {moves > items.length && `; these are the first ${formatNumber(items.length)}`}
      </strong>
      <div className="shop-moves" tabIndex={0}>
        <Table label="Moves" columns={["Product", "#From", "#To"]}>
          {items.map(({ product, name, from, to, served }) => (
            <tr key={product}>
              <td>
                <strong>{name}</strong> <small>{product}</small>{" "}
                {from === to && <Badge>Passes others</Badge>}
                {!served && <Badge>Not shown here, so last</Badge>}
              </td>
              <td className="number">{formatNumber(from)}</td>
              <td className="number">{formatNumber(to)}</td>
            </tr>
          ))}
        </Table>
      </div>
    </>
  );
}

export function StopDialog({ id, name, onClose }: Props) {
  async function switchOff() {
    await setPush(id, false);
    announce(`${name} is no longer sent to the shop`);
  }
  return (
    <FormDialog title={`Stop sending ${name}`} action="Stop" onSubmit={switchOff} onClose={onClose}>
      <p>The collection keeps the order that it has now, and stays sorted manually.</p>
    </FormDialog>
  );
}
