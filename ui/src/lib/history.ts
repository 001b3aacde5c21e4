/** The browser's history. Unlike wouter's own, it can be blocked while a form has unsaved work. */

import { createBrowserHistory } from "@tanstack/history";
import { useSyncExternalStore } from "react";

export const browserHistory = createBrowserHistory();

type Options = { replace?: boolean };

const go = (ignoreBlocker: boolean) => (to: string, options?: Options) =>
  browserHistory[options?.replace ? "replace" : "push"](to, undefined, { ignoreBlocker });

/** Goes on after an action, such as saving. Only links and the browser's buttons are blocked. */
export const navigate = go(true);
const followLink = go(false);

const useLocationPart = (part: "pathname" | "search") =>
  useSyncExternalStore(browserHistory.subscribe, () => browserHistory.location[part]);

export const useSearch = () => useLocationPart("search");
export const useLocation = (): [string, typeof followLink] => [
  useLocationPart("pathname"),
  followLink,
];
