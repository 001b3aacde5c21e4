import "@fontsource-variable/inter/wght.css";
import "./kit/theme.css";
import "./kit/controls.css";
import "./kit/surfaces.css";
import "./kit/phone.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/queryClient";
import { ErrorBoundary } from "./kit/ErrorBoundary";
import { App } from "./shell/App";

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <ErrorBoundary>
        <App />
      </ErrorBoundary>
    </QueryClientProvider>
  </StrictMode>,
);
