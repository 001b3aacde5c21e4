import { Menu as MenuIcon, X } from "lucide-react";
import { useState } from "react";
import { useLocation, useSearch } from "wouter";
import { ErrorBoundary } from "../kit/ErrorBoundary";
import { IconButton } from "../kit/Button";
import { DiscardDialog } from "../kit/DiscardDialog";
import { Toasts } from "../kit/Toasts";
import { ConnectionBanner } from "./ConnectionBanner";
import { Routes } from "./Routes";
import { Brand, Sidebar } from "./Sidebar";
import "./shell.css";

export function Shell() {
  const [[path], search] = [useLocation(), useSearch()];
  const [isMenuOpen, setMenuOpen] = useState(false);
  return (
    <div className="shell" data-menu-open={isMenuOpen || undefined}>
      <a className="skip button primary" href="#main">
        Skip to the page
      </a>
      <div className="phone-bar">
        <Brand />
        <IconButton
          icon={isMenuOpen ? X : MenuIcon}
          label="Menu"
          aria-expanded={isMenuOpen}
          onClick={() => setMenuOpen(!isMenuOpen)}
        />
      </div>
      <Sidebar onLeave={() => setMenuOpen(false)} />
      <main id="main" tabIndex={-1}>
        <ConnectionBanner />
        <ErrorBoundary resetKey={`${path}?${search}`}>
          <Routes />
        </ErrorBoundary>
      </main>
      <Toasts />
      <DiscardDialog />
    </div>
  );
}
