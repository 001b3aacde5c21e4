import { useLocation } from "wouter";
import { Loaded } from "../kit/states";
import { SessionContext, useCurrentSession } from "../session/session";
import { SetUp } from "../session/SetUp";
import { SignIn } from "../session/SignIn";
import { Shell } from "./Shell";

export function App() {
  const session = useCurrentSession();
  const [path] = useLocation();
  if (path === "/setup") return <SetUp />;
  return (
    <Loaded query={session}>
      {(current) =>
        current ? (
          <SessionContext value={current}>
            <Shell />
          </SessionContext>
        ) : (
          <SignIn />
        )
      }
    </Loaded>
  );
}
