/**
 * The app's frame and routing.
 *
 * `App` chooses between the sign-in pages and, once there is a session, `Shell`. That lays out the
 * `Sidebar`, the toasts and the page that `Routes` picks. `sections.ts` lists the top-level pages
 * that each role may open, for both the sidebar and the router. `ConnectionBanner` keeps the event
 * feed open and reports outages.
 */
import { useState } from "react";
import { useLocation } from "wouter";
import { Statement } from "../audit/Statement";
import { QueryLoader } from "../kit/states";
import { rightsOf, SessionContext, useCurrentSession } from "../session/session";
import { SetupPage } from "../session/SetupPage";
import { SignIn } from "../session/SignIn";
import { SignOnFailed } from "../session/SignOnFailed";
import { Shell } from "./Shell";

export function App() {
  const session = useCurrentSession();
  const [path] = useLocation();
  const [wasSignedIn, setWasSignedIn] = useState(false);
  if (session.data && !wasSignedIn) setWasSignedIn(true);
  if (path === "/setup") return <SetupPage />;
  if (path === "/sign-on-failed") return <SignOnFailed />;
  return (
    <QueryLoader query={session}>
      {(current) =>
        current ? (
          <SessionContext key={rightsOf(current)} value={current}>
            {path === "/placements/statement" ? <Statement /> : <Shell />}
          </SessionContext>
        ) : (
          <SignIn hasEnded={wasSignedIn} />
        )
      }
    </QueryLoader>
  );
}
