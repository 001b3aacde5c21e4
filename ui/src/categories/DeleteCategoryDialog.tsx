import { navigate } from "wouter/use-browser-location";
import { api, byId, call } from "../api/client";
import type { Category } from "../api/types";
import { usePlans } from "../campaigns/queries";
import { StatusBadge } from "../campaigns/status";
import { FormDialog } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { QueryLoader } from "../kit/states";
import { categoryPath } from "../lib/url";

interface Props {
  category: Category;
  onClose: () => void;
}

export function DeleteCategoryDialog({ category: { id, name }, onClose }: Props) {
  const plans = usePlans(id);
  async function remove() {
    await call(api.DELETE("/v1/categories/{id}", byId(id)));
    announce(`Deleted ${name}`);
    navigate(categoryPath(id));
  }
  return (
    <FormDialog
      title={`Delete ${name}?`}
      action="Delete"
      danger
      disabled={!plans.data}
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        Storefronts will no longer find it. Its products stay in the catalog, its history stays
        readable, and you can bring it back.
      </p>
      <QueryLoader query={plans}>
        {(all) => {
          const open = all.filter(({ status }) =>
            /^(active|applied|scheduled|draft)$/.test(status),
          );
          return (
            open.length > 0 && (
              <section aria-label="Its campaigns">
                <p className="callout amber">
                  These campaigns can do nothing in it once it is gone.
                </p>
                <ul>
                  {open.map((plan) => (
                    <li key={plan.id} className="row listed">
                      <span className="grow">{plan.name}</span>
                      <StatusBadge plan={plan} />
                    </li>
                  ))}
                </ul>
              </section>
            )
          );
        }}
      </QueryLoader>
    </FormDialog>
  );
}
