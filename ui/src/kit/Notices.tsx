import { Check, TriangleAlert, X } from "lucide-react";
import { createStore, useStore } from "../lib/store";
import { IconButton } from "./Button";

const SHOWN_MS = 5000;
const SHOWN_WITH_OFFER_MS = 12_000;

/** Something to do about a notice. */
interface Offer {
  label: string;
  run: () => void;
}

interface Notice {
  text: string;
  detail?: string;
  offer?: Offer;
}

const news = createStore<(Notice & { id: number }) | null>(null);
const warning = createStore<Notice | null>(null);

let latest = 0;

/** Shows for a moment what has happened, and tells screen readers. Answers a way to add details. */
export function announce(text: string, offer?: Offer) {
  const id = ++latest;
  // After a closing dialog has gone: until then, screen readers ignore all that is behind it.
  const show = (detail?: string) =>
    setTimeout(() => id === latest && news.set({ id, text, detail, offer }), 50);
  show();
  setTimeout(() => id === latest && dismiss(), offer ? SHOWN_WITH_OFFER_MS : SHOWN_MS);
  return (details: (string | undefined)[]) => void show(details.filter(Boolean).join(" · "));
}

function dismiss() {
  latest++;
  news.set(null);
}

/** Says what went wrong, until that is dismissed. */
export const warn = (text: string | null, offer?: Offer) =>
  warning.set(text ? { text, offer } : null);

export function Notices() {
  const [told, warned] = [useStore(news), useStore(warning)];
  return (
    <div className="notices">
      {warned && (
        <div className="notice danger" role="alert">
          <TriangleAlert />
          <Body notice={warned} onTaken={() => warn(null)} />
          <IconButton icon={X} label="Dismiss" onClick={() => warn(null)} />
        </div>
      )}
      <div role="status" aria-label="Announcements">
        {told && (
          <div key={told.id} className="notice">
            <Check />
            <Body notice={told} onTaken={dismiss} />
          </div>
        )}
      </div>
    </div>
  );
}

function Body({
  notice: { text, detail, offer },
  onTaken,
}: {
  notice: Notice;
  onTaken: () => void;
}) {
  return (
    <>
      <span>
        {text} {detail && <small>{detail}</small>}
      </span>
      {offer && (
        <button
          className="link"
          onClick={() => {
            onTaken();
            offer.run();
          }}
        >
          {offer.label}
        </button>
      )}
    </>
  );
}
