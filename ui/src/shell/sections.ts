import {
  CalendarClock,
  FileUp,
  HeartPulse,
  History,
  KeyRound,
  LayoutGrid,
  Package,
  Store,
  Pin,
  Trophy,
  WandSparkles,
} from "lucide-react";
import { useLocation } from "wouter";
import { AccessPage } from "../admin/AccessPage";
import { HealthPage } from "../admin/HealthPage";

import { HistoryPage } from "../audit/History";
import { PlacementsPage } from "../audit/Placements";
import { CampaignsPage } from "../campaigns/Campaigns";
import { CategoriesPage } from "../categories/CategoriesPage";
import { ImportPage } from "../files/ImportPage";
import { LeadersPage } from "../leaders/Leaders";
import { CatalogPage } from "../products/CatalogPage";
import { RecipesPage } from "../recipes/RecipesPage";
import { useSession } from "../session/session";
import { ShopPage } from "../shop/ShopPage";
import { useHasShop } from "./useHasShop";

/** The daily work comes first and has no heading. These groups are under the categories. */
export const GROUPS = ["Records", "Setup"] as const;

/** Returns the top-level pages that the user's role may open. The sidebar has those that are listed. */
export function useSections() {
  const { canEdit, hasWholeShop, isAdmin } = useSession();
  const [path] = useLocation();
  const showsShop = useHasShop() || path === "/shop";
  return [
    { path: "/", label: "Categories", icon: LayoutGrid, page: CategoriesPage },

    { path: "/campaigns", label: "Campaigns", icon: CalendarClock, page: CampaignsPage },
    { path: "/recipes", label: "Recipes", icon: WandSparkles, page: RecipesPage },
    { path: "/catalog", label: "Catalog", icon: Package, page: CatalogPage },
    {
      path: "/leaders",
      label: "Leaders",
      icon: Trophy,
      page: LeadersPage,
      isAllowed: hasWholeShop,
    },
    { path: "/history", label: "History", icon: History, page: HistoryPage, group: "Records" },
    { path: "/placements", label: "Placements", icon: Pin, page: PlacementsPage, group: "Records" },
    {
      path: "/import",
      label: "Import",
      icon: FileUp,
      page: ImportPage,
      group: "Setup",
      isAllowed: canEdit,
    },
    {
      path: "/shop",
      label: "Shop",
      icon: Store,
      page: ShopPage,
      group: "Setup",
      isAllowed: hasWholeShop,
      isListed: showsShop,
    },
    {
      path: "/access",
      label: "Access",
      icon: KeyRound,
      page: AccessPage,
      group: "Setup",
      isAllowed: isAdmin,
    },
    {
      path: "/health",
      label: "Health",
      icon: HeartPulse,
      page: HealthPage,
      group: "Setup",
      isAllowed: isAdmin,
    },
  ].filter(({ isAllowed = true }) => isAllowed);
}
