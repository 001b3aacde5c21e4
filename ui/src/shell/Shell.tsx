import { CloudOff } from "lucide-react";
import { unsaved } from "../api/cache";
import { useFeed } from "../api/useFeed";
import { Notices } from "../kit/Notices";
import { useStore } from "../lib/store";
import { count } from "../lib/text";
import { Routes } from "./Routes";
import { Sidebar } from "./Sidebar";
import "./shell.css";

export function Shell() {
  return (
    <div className="shell">
      <a className="skip button primary" href="#main">
        Skip to the page
      </a>
      <Sidebar />
      <main id="main" tabIndex={-1}>
        <Connection />
        <Routes />
      </main>
      <Notices />
    </div>
  );
}

function Connection() {
  const connected = useFeed();
  const waiting = useStore(unsaved);
  if (connected) return null;
  return (
    <p className="banner amber" role="alert">
      <CloudOff />
      <strong>Offline.</strong>
      {waiting > 0
        ? `${count(waiting, "change")} will be saved when the connection is back. Keep this tab open.`
        : "What you see may be out of date. Reconnecting…"}
    </p>
  );
}
