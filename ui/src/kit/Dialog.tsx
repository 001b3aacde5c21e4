import { X } from "lucide-react";
import {
  useId,
  useLayoutEffect,
  useRef,
  useState,
  type KeyboardEvent,
  type ReactNode,
} from "react";
import { IconButton } from "./Button";
import { confirmDiscard, UnsavedContext } from "./unsavedWork";

export interface DialogProps {
  title: string;
  shape?: "wide" | "sheet";
  onClose: () => void;
  children?: ReactNode;
}

const FIELDS = "[role=spinbutton], input, select, textarea, [type=submit]";

/**
 * A modal that is open while it is mounted. Closing it restores the previous focus. While
 * `isLocked`, only its own buttons close it.
 */
export function Dialog({
  title,
  shape,
  isLocked,
  onClose,
  children,
}: DialogProps & { isLocked?: boolean }) {
  const ref = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const [hasUnsaved, setUnsaved] = useState(false);

  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>(FIELDS)?.focus();
    return () => dialog?.close();
  }, []);

  function dismiss() {
    if (isLocked) return;
    if (hasUnsaved) void confirmDiscard().then((discards) => discards && onClose());
    else onClose();
  }

  // A browser lets a page refuse `cancel` only once in a row, so the key itself is refused.
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Escape" || !(isLocked || hasUnsaved)) return;
    const isOwn = (event.target as Element).closest("dialog, [popover]") === ref.current;
    if (!isOwn) return;
    event.preventDefault();
    dismiss();
  }

  return (
    <dialog
      ref={ref}
      className={shape}
      aria-labelledby={heading}
      onKeyDownCapture={onKeyDown}
      onCancel={(event) => {
        if (event.target !== ref.current) return;
        event.preventDefault();
        dismiss();
      }}
      // The browser closed it after all. Nothing that is mounted may be out of sight.
      onClose={({ target }) => target === ref.current && ref.current.showModal()}
      onMouseDown={(event) => {
        if (shape !== "sheet" || event.target !== ref.current) return;
        event.preventDefault();
        // The second click of the double click that opened it may land beside it.
        if (event.detail < 2) dismiss();
      }}
    >
      <div className="dialog-body">
        <div className="dialog-head">
          <h2 id={heading}>{title}</h2>
          <IconButton icon={X} label="Close" disabled={isLocked} onClick={dismiss} />
        </div>
        <UnsavedContext value={setUnsaved}>{children}</UnsavedContext>
      </div>
    </dialog>
  );
}
