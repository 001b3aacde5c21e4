import { Check, TriangleAlert, X } from "lucide-react";
import { createStore, useStore } from "../lib/store";
import { IconButton } from "./Button";

const SHOWN_MS = 4000;

const news = createStore<{ id: number; text: string } | null>(null);
const warning = createStore<string | null>(null);

let latest = 0;

/** Shows for a moment what has happened, and tells screen readers. */
export function announce(text: string) {
  const id = ++latest;
  // After a closing dialog has gone: until then, screen readers ignore all that is behind it.
  setTimeout(() => news.set({ id, text }), 50);
  setTimeout(() => id === latest && news.set(null), SHOWN_MS);
}

/** Says what went wrong, until that is dismissed. */
export const warn = warning.set;

export function Notices() {
  const [told, warned] = [useStore(news), useStore(warning)];
  return (
    <div className="notices">
      {warned && (
        <div className="notice danger" role="alert">
          <TriangleAlert />
          {warned}
          <IconButton icon={X} label="Dismiss" onClick={() => warn(null)} />
        </div>
      )}
      <div role="status" aria-label="Announcements">
        {told && (
          <div key={told.id} className="notice">
            <Check />
            {told.text}
          </div>
        )}
      </div>
    </div>
  );
}
