/**
 * Markets, each of which shows the shop's one order with its own stock and prices.
 *
 * `MarketsDialog` adds, renames and deletes them. `MarketSelect` chooses one to view or to import
 * into. `ProductMarkets` lists what differs about a product in each, and `MarketFieldsDialog` edits
 * that.
 */
import { Pencil, Plus, Trash2 } from "lucide-react";
import { api, byId, call } from "../api/client";
import type { Market } from "../api/types";
import { Button, IconButton } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { Input } from "../kit/fields";
import { FormDialog, type GetField } from "../kit/Form";
import { QueryLoader } from "../kit/states";
import { announce } from "../kit/Toasts";
import { useDialog } from "../kit/useDialog";
import { useSession } from "../session/session";
import { useMarkets } from "./queries";
import "./markets.css";

export function MarketsDialog({ onClose }: { onClose: () => void }) {
  const { canEditShop } = useSession();
  const markets = useMarkets();
  const [dialog, open] = useDialog();
  return (
    <Dialog title="Markets" onClose={onClose}>
      <p className="muted">
        A market, such as a country, shows the order that you arranged with its own stock and
        prices.
      </p>
      <QueryLoader query={markets}>
        {(items) =>
          items.length === 0 ? (
            <p>This shop has no markets yet.</p>
          ) : (
            <ul className="markets" aria-label="Markets">
              {items.map((market) => (
                <li key={market.id} className="row">
                  <div className="grow">
                    <strong>{market.name}</strong>
                    <small>
                      {market.id} · {market.currency}
                    </small>
                  </div>
                  {canEditShop && (
                    <>
                      <IconButton
                        icon={Pencil}
                        label={`Rename ${market.name}`}
                        onClick={() => open((close) => <Rename market={market} onClose={close} />)}
                      />
                      <IconButton
                        icon={Trash2}
                        label={`Delete ${market.name}`}
                        onClick={() => open((close) => <Delete market={market} onClose={close} />)}
                      />
                    </>
                  )}
                </li>
              ))}
            </ul>
          )
        }
      </QueryLoader>
      {canEditShop && (
        <div className="form-actions">
          <Button icon={Plus} onClick={() => open((close) => <Create onClose={close} />)}>
            New market
          </Button>
        </div>
      )}
      {dialog}
    </Dialog>
  );
}

function Create({ onClose }: { onClose: () => void }) {
  async function create(getField: GetField) {
    const id = getField("id").trim();
    if (!id) throw new Error("The ID cannot be blank");
    // Check first, because a PUT would edit a market that has this ID.
    const { data: existing } = await api.GET("/v1/markets/{id}", byId(id));
    if (existing) throw new Error(`“${existing.name}” has that ID; choose another`);
    const body = { name: getField("name").trim(), currency: getField("currency") };
    announce(`Added ${(await call(api.PUT("/v1/markets/{id}", { ...byId(id), body }))).name}`);
  }
  return (
    <FormDialog title="New market" action="Add" onSubmit={create} onClose={onClose}>
      <Input label="Name" name="name" maxLength={200} required />
      <div className="pair">
        <Input label="ID" name="id" hint="What your storefront asks for, such as se." required />
        <Input
          label="Currency"
          name="currency"
          hint="Three letters, such as SEK."
          pattern="[A-Za-z]{3}"
          maxLength={3}
          required
        />
      </div>
    </FormDialog>
  );
}

interface Props {
  market: Market;
  onClose: () => void;
}

function Rename({ market: { id, name }, onClose }: Props) {
  async function rename(getField: GetField) {
    // Read it first, so that a market that someone has deleted is reported as that.
    await call(api.GET("/v1/markets/{id}", byId(id)));
    const body = { name: getField("name").trim() };
    announce(`Saved ${(await call(api.PUT("/v1/markets/{id}", { ...byId(id), body }))).name}`);
  }
  return (
    <FormDialog title={`Rename ${name}`} action="Save" onSubmit={rename} onClose={onClose}>
      <Input label="Name" name="name" defaultValue={name} maxLength={200} required />
    </FormDialog>
  );
}

function Delete({ market: { id, name }, onClose }: Props) {
  async function remove() {
    await call(api.DELETE("/v1/markets/{id}", byId(id)));
    announce(`Deleted ${name}`);
  }
  return (
    <FormDialog
      title={`Delete ${name}?`}
      action="Delete"
      danger
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        Every product loses its prices, stock and other details in this market, and a storefront
        that asks for “{id}” gets an error in place of its products.
      </p>
    </FormDialog>
  );
}
