import { X } from "lucide-react";
import { useId, useLayoutEffect, useRef, type ReactNode } from "react";
import { IconButton } from "./Button";

export interface DialogProps {
  title: string;
  shape?: "wide" | "sheet";
  onClose: () => void;
  children?: ReactNode;
}

/** A modal that is open while it is mounted. Closing it restores the previous focus. */
export function Dialog({ title, shape, onClose, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const heading = useId();

  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input, select, textarea, [type=submit]")?.focus();
    return () => dialog?.close();
  }, []);

  return (
    <dialog
      ref={ref}
      className={shape}
      aria-labelledby={heading}
      onCancel={(event) => event.target === ref.current && onClose()}
      onMouseDown={(event) => shape === "sheet" && event.target === ref.current && onClose()}
    >
      <div className="dialog-body">
        <div className="dialog-head">
          <h2 id={heading}>{title}</h2>
          <IconButton icon={X} label="Close" onClick={onClose} />
        </div>
        {children}
      </div>
    </dialog>
  );
}
