/**
 * Endcap's back office, a single-page React app. This file mounts `shell/App`.
 *
 * Each folder is described at the top of its entry file:
 *
 * - admin/AccessPage.tsx             people, tokens and health
 * - api/client.ts                    HTTP client, query cache and write queue
 * - arrange/Arranger.tsx             the order editor
 * - arrange/dialogs/EditDialog.tsx   the order editor's dialogs
 * - audit/History.tsx                history and reports
 * - campaigns/Campaigns.tsx          scheduled changes
 * - categories/CategoryPage.tsx      category pages and tree
 * - charts/PositionChart.tsx         position and bar charts
 * - conditions/ConditionBuilder.tsx  conditions on products
 * - files/ImportPage.tsx             file import
 * - kit/Page.tsx                     shared components and styles
 * - leaders/Leaders.tsx              rankings by sales and other metrics, and exposure
 * - experiments/TestReport.tsx       campaigns that run as tests
 * - lib/url.ts                       URL, time and text helpers
 * - notices/Notices.tsx              what needs a person now
 * - products/CatalogPage.tsx         the catalog and product details
 * - recipes/RecipesPage.tsx          automatic ranking and membership
 * - recovery/UndoAll.tsx             undoing many changes, and restoring
 * - session/session.ts               signing in
 * - shelf/useShelf.ts                the virtualized product grid
 * - shell/App.tsx                    frame and routing
 * - shop/ShopPage.tsx                the connected shop
 */
import "@fontsource-variable/inter/wght.css";
import "./kit/theme.css";
import "./kit/controls.css";
import "./kit/surfaces.css";
import "./kit/phone.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { queryClient } from "./api/queryClient";
import { ignoreDoubleClicks } from "./kit/doubleClicks";
import { ErrorBoundary } from "./kit/ErrorBoundary";
import { useLocation, useSearch } from "./lib/history";
import { App } from "./shell/App";

ignoreDoubleClicks();

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <ErrorBoundary>
        <Router hook={useLocation} searchHook={useSearch}>
          <App />
        </Router>
      </ErrorBoundary>
    </QueryClientProvider>
  </StrictMode>,
);
