/**
 * The pages and dialogs for categories.
 *
 * `CategoryPage` is the frame for one category. Its tabs come from other folders, and
 * `CategoryMenu` opens its settings, exports and deletion. `CategoriesPage` and the sidebar's
 * `CategoryTree` list all categories. `queries.ts` reads the whole list into one cached query, from
 * which `directory.ts` derives the tree, short labels and search results in the browser.
 */
import { useQuery } from "@tanstack/react-query";
import { Link, useSearch } from "wouter";
import { Arranger } from "../arrange/Arranger";
import { Compare } from "../audit/Compare";

import { History } from "../audit/History";
import { PastView } from "../audit/PastView";
import { Campaigns } from "../campaigns/Campaigns";
import { Proposing } from "../campaigns/Proposing";
import { useSession } from "../session/session";
import { ErrorBoundary } from "../kit/ErrorBoundary";
import { Page } from "../kit/Page";
import { Leaders } from "../leaders/Leaders";
import { categoryPath, useQueryParams } from "../lib/url";
import { validateInteger, validateTime, validateTimeOrVersion } from "../lib/validators";
import { pluralize } from "../lib/text";
import { parseTimeOrVersion, readSlice } from "../shelf/source";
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
];

/** These share the last tab. */
const HISTORY_TABS = [
  { path: "history", label: "Changes", View: History },
  { path: "compare", label: "Compare", View: Compare },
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
  const historyTabs = HISTORY_TABS.filter(({ path }) => path !== "deliveries" || isSent);
  const isInHistory = HISTORY_TABS.some(({ path }) => path === tab);
  const View = [...TABS, ...HISTORY_TABS].find(({ path }) => path === tab)?.View ?? Products;
  const { past, size = past ? undefined : category?.size } = usePast(id, View === Products);
  const toLink = ({ path, label }: (typeof TABS)[number]) => (
    <NavLink key={path} href={categoryPath(id, path)}>
      {label}
    </NavLink>
  );

  return (
    <Page
      title={entry?.leaf ?? category?.name ?? deletion?.settings?.name ?? id}
      above={entry && joinPath(entry.path.slice(0, -1))}
      note={
        category
          ? size !== undefined && `${pluralize(size, "product")}${past ? " then" : ""}`
          : isMissing && deletion && "Deleted"
      }
      actions={
        category && (
          <>
            {isInShopify(category) && <PushControls category={category} />}
            <CategoryMenu category={category} past={past} />
          </>
        )
      }
      tabs={
        <nav className="tabs" aria-label="Category">
          {TABS.map(toLink)}
          <Link href={categoryPath(id, "history")} aria-current={isInHistory || undefined}>
            History
          </Link>
          {isInHistory && <span className="subtabs">{historyTabs.map(toLink)}</span>}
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

/** The past time or version in the address, if it has a valid one, and the category's size then. */
function usePast(category: string, isShown: boolean) {
  const [{ at, version }] = useQueryParams<{ at: string; version: string }>();
  const point = at ?? version;
  const past =
    isShown && point && !validateTimeOrVersion(point) ? parseTimeOrVersion(point) : undefined;
  const { data } = useQuery({
    queryKey: ["category", category, "size", past],
    queryFn: ({ signal }) => readSlice({ category, ...past }, 0, 1, signal),
    enabled: past !== undefined,
  });
  return { past, size: data?.total };
}

function Products({ category }: { category: string }) {
  const [{ at, version }] = useQueryParams<{ at: string; version: string }>({
    at: validateTime,
    version: validateInteger,
  });
  const isMissing = useIsMissing(category);
  const { role } = useSession();
  const point = at ?? version;
  if (point) return <PastView category={category} point={point} />;
  if (isMissing) return <DeletedCategory category={category} />;
  return role === "contributor" ? (
    <Proposing category={category} />
  ) : (
    <Arranger source={{ category }} />
  );
}
