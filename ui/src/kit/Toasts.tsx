import { Check, TriangleAlert, X } from "lucide-react";
import { createStore, useStore } from "../lib/store";
import { IconButton } from "./Button";

const DURATION_MS = 5000;
const DURATION_WITH_ACTION_MS = 12_000;

/** A button on a toast, such as "Undo". */
interface ToastAction {
  label: string;
  run: () => void;
}

interface Toast {
  text: string;
  detail?: string;
  action?: ToastAction;
}

const announcementStore = createStore<(Toast & { id: number }) | null>(null);
const warningStore = createStore<Toast | null>(null);

let latestId = 0;

/** Briefly shows a success toast. Returns a function that adds details to it. */
export function announce(text: string, action?: ToastAction) {
  const id = ++latestId;
  // The delay lets a dialog close first, since screen readers ignore what is behind a modal.
  const show = (detail?: string) =>
    setTimeout(() => id === latestId && announcementStore.set({ id, text, detail, action }), 50);
  show();
  setTimeout(() => id === latestId && dismiss(), action ? DURATION_WITH_ACTION_MS : DURATION_MS);
  return (details: (string | undefined)[]) => void show(details.filter(Boolean).join(" · "));
}

function dismiss() {
  latestId++;
  announcementStore.set(null);
}

/** Shows an error toast until it is dismissed. Passing null clears it. */
export const warn = (text: string | null, action?: ToastAction) =>
  warningStore.set(text ? { text, action } : null);

/** Clears the error toast if it says one of these things. */
export function retractWarning(texts: string[]) {
  if (texts.includes(warningStore.get()?.text ?? "")) warn(null);
}

export function Toasts() {
  const [announcement, warning] = [useStore(announcementStore), useStore(warningStore)];
  return (
    <div className="toasts">
      {warning && (
        <div className="toast danger" role="alert">
          <TriangleAlert />
          <ToastBody toast={warning} onAction={() => warn(null)} />
          <IconButton icon={X} label="Dismiss" onClick={() => warn(null)} />
        </div>
      )}
      <div role="status" aria-label="Announcements">
        {announcement && (
          <div key={announcement.id} className="toast">
            <Check />
            <ToastBody toast={announcement} onAction={dismiss} />
          </div>
        )}
      </div>
    </div>
  );
}

function ToastBody({
  toast: { text, detail, action },
  onAction,
}: {
  toast: Toast;
  onAction: () => void;
}) {
  return (
    <>
      <span>
        {text} {detail && <small>{detail}</small>}
      </span>
      {action && (
        <button
          className="link"
          onClick={() => {
            onAction();
            action.run();
          }}
        >
          {action.label}
        </button>
      )}
    </>
  );
}
