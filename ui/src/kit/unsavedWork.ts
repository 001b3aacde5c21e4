/** Asks before a dialog is dismissed, or a page is left, with something typed and not saved. */

import { createContext, use, useEffect } from "react";
import { browserHistory } from "../lib/history";
import { createStore } from "../lib/store";

/** The function that answers the question, while it is being asked. */
export const pendingQuestion = createStore<((discards: boolean) => void) | null>(null);

export const confirmDiscard = () =>
  new Promise<boolean>((resolve) =>
    pendingQuestion.set((discards) => {
      pendingQuestion.set(null);
      resolve(discards);
    }),
  );

/** Tells the enclosing dialog whether it has unsaved work. */
export const UnsavedContext = createContext<((hasUnsaved: boolean) => void) | null>(null);

export function useUnsavedWork(hasUnsaved: boolean) {
  const tellDialog = use(UnsavedContext);
  useEffect(() => {
    if (!hasUnsaved) return;
    tellDialog?.(true);
    const unblock = browserHistory.block({
      // A link within the page, such as "Skip to the page", loses nothing.
      blockerFn: async ({ currentLocation: from, nextLocation: to }) =>
        from.pathname + from.search !== to.pathname + to.search && !(await confirmDiscard()),
    });
    return () => {
      tellDialog?.(false);
      unblock();
    };
  }, [hasUnsaved, tellDialog]);
}
