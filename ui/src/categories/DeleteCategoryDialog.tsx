import { navigate } from "../lib/history";
import { api, byId, call } from "../api/client";
import type { Category } from "../api/types";
import { usePlans } from "../campaigns/queries";
import { StatusBadge } from "../campaigns/status";
import { FormDialog } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { QueryLoader } from "../kit/states";
import { listSome } from "../lib/text";
import { categoryPath } from "../lib/url";
import { useRecipes } from "../recipes/queries";
import { useCategories } from "./queries";

const MAX_NAMED = 10;

/** Whether a condition or a recipe's keys name this category, at any depth. */
const mentions = (value: unknown, id: string): boolean =>
  typeof value === "object" &&
  value !== null &&
  Object.entries(value).some(([key, inner]) =>
    key === "like" || key === "in_category" ? inner === id : mentions(inner, id),
  );

/** The labels of the other categories that take their order or their members from this one. */
function useFollowers(id: string) {
  const recipes = useRecipes().data?.filter(({ rank }) => mentions(rank, id)) ?? [];
  const ranked = new Set(recipes.flatMap(({ categories }) => categories));
  return (useCategories().data ?? [])
    .filter((other) => other.id !== id && (ranked.has(other.id) || mentions(other.members, id)))
    .map(({ label }) => label);
}

interface Props {
  category: Category;
  onClose: () => void;
}

export function DeleteCategoryDialog({ category: { id, name }, onClose }: Props) {
  const plans = usePlans(id);
  const followers = useFollowers(id);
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
      {followers.length > 0 && (
        <p className="callout amber">
          {listSome(followers, MAX_NAMED)} {followers.length > 1 ? "follow" : "follows"} it, by a
          recipe or a rule for members, which will fail until you change it.
        </p>
      )}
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
