/**
 * The pages and dialogs for categories.
 *
 * `CategoryPage` is the frame for one category. Its tabs come from other folders, and
 * `CategoryMenu` opens its settings, exports and deletion. `CategoriesPage` and the sidebar's
 * `CategoryTree` list all categories. `queries.ts` reads the whole list into one cached query, from
 * which `directory.ts` derives the tree, short labels and search results in the browser.
 */
import { useSearch } from "wouter";
import { Arranger } from "../arrange/Arranger";
import { Compare } from "../audit/Compare";
import { Exposure } from "../audit/Exposure";
import { History } from "../audit/History";
import { PastView } from "../audit/PastView";
import { Campaigns } from "../campaigns/Campaigns";
import { ErrorBoundary } from "../kit/ErrorBoundary";
import { Page } from "../kit/Page";
import { Leaders } from "../leaders/Leaders";
import { categoryPath, useQueryParams } from "../lib/url";
import { validateInteger, validateTime } from "../lib/validators";
import { pluralize } from "../lib/text";
import { NavLink } from "../shell/NavLink";
import { Deliveries } from "../shopify/Deliveries";
import { isInShopify } from "../shopify/labels";
import { PushControls, PushBanner } from "../shopify/PushControls";
import { useHasDeliveries } from "../shopify/queries";
import { CategoryMenu } from "./CategoryMenu";
import { DeletedCategory, useDeletion } from "./DeletedCategory";
import { joinPath } from "./directory";
import { useCategories, useCategory, useIsMissing } from "./queries";

const TABS = [
  { path: "", label: "Products", View: Products },
  { path: "campaigns", label: "Campaigns", View: Campaigns },
  { path: "leaders", label: "Leaders", View: Leaders },
  { path: "history", label: "History", View: History },
  { path: "compare", label: "Compare", View: Compare },
  { path: "exposure", label: "Exposure", View: Exposure },
  { path: "deliveries", label: "Deliveries", View: Deliveries },
];

export function CategoryPage({ id, tab = "" }: { id: string; tab?: string }) {
  const { data } = useCategory(id);
  // A deleted category keeps its past, so the tabs stay.
  const isMissing = useIsMissing(id);
  const category = isMissing ? undefined : data;
  const deletion = useDeletion(id, isMissing).data;
  const entry = useCategories().data?.find((one) => one.id === id);
  const search = useSearch();
  const isSent = useHasDeliveries(id) || isInShopify(category) || tab === "deliveries";
  const tabs = TABS.filter(({ path }) => path !== "deliveries" || isSent);
  const View = TABS.find(({ path }) => path === tab)?.View ?? Products;

  return (
    <Page
      title={entry?.leaf ?? category?.name ?? deletion?.settings?.name ?? id}
      above={entry && joinPath(entry.path.slice(0, -1))}
      note={category ? pluralize(category.size, "product") : isMissing && deletion && "Deleted"}
      actions={
        category && (
          <>
            {isInShopify(category) && <PushControls category={category} />}
            <CategoryMenu category={category} />
          </>
        )
      }
      tabs={
        <nav className="tabs" aria-label="Category">
          {tabs.map(({ path, label }) => (
            <NavLink key={path} href={categoryPath(id, path)}>
              {label}
            </NavLink>
          ))}
        </nav>
      }
    >
      {isInShopify(category) && <PushBanner id={id} />}
      <ErrorBoundary resetKey={`${tab}?${search}`}>
        <View category={id} />
      </ErrorBoundary>
    </Page>
  );
}

function Products({ category }: { category: string }) {
  const [{ at, version }] = useQueryParams<{ at: string; version: string }>({
    at: validateTime,
    version: validateInteger,
  });
  const isMissing = useIsMissing(category);
  const point = at ?? version;
  if (point) return <PastView category={category} point={point} />;
  return isMissing ? <DeletedCategory category={category} /> : <Arranger source={{ category }} />;
}
