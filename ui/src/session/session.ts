/**
 * Signing in, and the current user.
 *
 * `shell/App` reads the session with `useCurrentSession`, and shows `SignIn` if there is none.
 * `SignIn`, and `SetupPage` for the first admin, call `beginSession` on success. Single sign-on
 * leaves the app, and returns either signed in or to `SignOnFailed`. Other components get the user
 * and their rights from `useSession`. A 401 on any query clears the session.
 */
import { useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import { queryClient } from "../api/queryClient";
import { api, call, hasStatus } from "../api/client";
import type { Session } from "../api/types";
import { setShopZone } from "../lib/time";

export const SessionContext = createContext<Session | null>(null);

/** The user, with what the server will let them do. A control that they cannot use is not shown. */
export function useSession() {
  const session = use(SessionContext)!;
  const { role, categories } = session;
  const [canEdit, hasWholeShop] = [role === "merchandiser" || role === "admin", !categories];
  return {
    ...session,
    /** Changing their categories at once. */
    canEdit,
    canDraft: canEdit || role === "contributor",
    hasWholeShop,
    /** Changing products, recipes, markets, and which categories exist. */
    canEditShop: canEdit && hasWholeShop,
    canReadAccess: hasWholeShop && role !== "contributor",
    isAdmin: role === "admin",
  };
}

export const rightsOf = ({ role, categories }: Session) => JSON.stringify([role, categories]);

const forgetData = () =>
  queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "session" });

/** Reads the session. The data is null while nobody is signed in. */
export const useCurrentSession = () =>
  useQuery({
    queryKey: ["session"],
    queryFn: async () => {
      try {
        const session = await call(api.GET("/v1/session"));
        setShopZone(session.timezone);
        const before = queryClient.getQueryData<Session | null>(["session"]);
        if (before && rightsOf(before) !== rightsOf(session)) forgetData();
        return session;
      } catch (error) {
        if (hasStatus(error, 401)) return null;
        throw error;
      }
    },
  });

/** Reads whether the shop needs its first admin, and whether it has single sign-on. */
export const useSignInMethods = () =>
  useQuery({ queryKey: ["setup"], queryFn: () => call(api.GET("/v1/setup")) });

/** Stores a new session, and drops the previous user's cached data. */
export function beginSession(session: Session) {
  setShopZone(session.timezone);
  forgetData();
  queryClient.setQueryData(["session"], session);
}

export async function signOut() {
  await call(api.DELETE("/v1/session"));
  location.assign("/");
}
