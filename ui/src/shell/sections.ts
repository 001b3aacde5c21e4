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
  Sun,
  Trophy,
  WandSparkles,
} from "lucide-react";
import { AccessPage } from "../admin/AccessPage";
import { HealthPage } from "../admin/HealthPage";
import { ExposurePage } from "../audit/Exposure";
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

/** Returns the sidebar's pages that the user's role may open. */
export function useSections() {
  const { canEdit, isAdmin } = useSession();
  return [
    { path: "/", label: "Categories", icon: LayoutGrid, page: CategoriesPage },
    { path: "/catalog", label: "Catalog", icon: Package, page: CatalogPage },
    { path: "/campaigns", label: "Campaigns", icon: CalendarClock, page: CampaignsPage },
    { path: "/recipes", label: "Recipes", icon: WandSparkles, page: RecipesPage },
    { path: "/leaders", label: "Leaders", icon: Trophy, page: LeadersPage },
    { path: "/history", label: "History", icon: History, page: HistoryPage },
    { path: "/exposure", label: "Exposure", icon: Sun, page: ExposurePage },
    { path: "/placements", label: "Placements", icon: Pin, page: PlacementsPage },
    { path: "/import", label: "Import", icon: FileUp, page: ImportPage, isAllowed: canEdit },
    { path: "/shop", label: "Shop", icon: Store, page: ShopPage },
    { path: "/access", label: "Access", icon: KeyRound, page: AccessPage, isAllowed: isAdmin },
    { path: "/health", label: "Health", icon: HeartPulse, page: HealthPage, isAllowed: isAdmin },
  ].filter(({ isAllowed = true }) => isAllowed);
}
