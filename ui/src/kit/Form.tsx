import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, type ReactNode } from "react";
import { refresh } from "../api/queryClient";
import { explain, type ErrorContext } from "../api/explain";
import { cancellable, CancelledError } from "../api/writes";
import { Button } from "./Button";
import { Dialog, type DialogProps } from "./Dialog";
import { announce, warn } from "./Toasts";
import { useUnsavedWork } from "./unsavedWork";

/** Returns the submitted value of the named field. */
export type GetField = (name: string) => string;

/** `onSubmit` returns this if the form has more to ask before it can close. */
export const KEEP_OPEN = Symbol();

interface FormProps {
  /** The label of the button that submits. */
  action: string;
  danger?: boolean;
  disabled?: boolean;
  errorContext?: ErrorContext;
  /** Whether it has work that Escape, a click beside it or a link must not lose unasked. */
  isDirty?: boolean;
  /** `cancelled` is aborted if the form closes meanwhile. Queued writes heed that by themselves. */
  onSubmit: (getField: GetField, cancelled: AbortSignal) => unknown;
  onClose?: () => void;
  children?: ReactNode;
}

/** If submitting fails, the form says why and keeps what was entered. */
export function Form({
  action,
  danger,
  disabled,
  errorContext,
  isDirty = false,
  onSubmit,
  onClose,
  children,
}: FormProps) {
  const submission = useRef<AbortController>(undefined);
  useEffect(() => () => submission.current?.abort(), []);
  useUnsavedWork(isDirty);
  const submit = useMutation({
    mutationFn: async (form: HTMLFormElement) => {
      const data = new FormData(form);
      const getField: GetField = (name) => (data.get(name) as string | null) ?? "";
      const { signal } = (submission.current = new AbortController());
      try {
        return await cancellable(signal, () => onSubmit(getField, signal));
      } finally {
        submission.current = undefined;
      }
    },
    // The user may have closed the form before the response arrived.
    onSuccess: (outcome, form) => {
      if (outcome === KEEP_OPEN) return;
      if (form.isConnected) onClose?.();
      void refresh();
    },
    onError: (error, form) => {
      if (error instanceof CancelledError && !error.mayBeSaved) announce(error.message);
      else if (!form.isConnected) warn(explain(error, errorContext));
    },
  });

  return (
    <form
      className="form"
      aria-busy={submit.isPending}
      onSubmit={(event) => {
        event.preventDefault();
        if (!submit.isPending && !disabled) submit.mutate(event.currentTarget);
      }}
    >
      {children}
      <div className="form-foot">
        {submit.error && (
          <p className="callout danger" role="alert">
            {explain(submit.error, errorContext)}
          </p>
        )}
        <div className="form-actions">
          {onClose && <Button onClick={onClose}>Cancel</Button>}
          <Button type="submit" tone={danger ? "danger" : "primary"} disabled={disabled}>
            {action}
          </Button>
        </div>
      </div>
    </form>
  );
}

export function FormDialog({ title, shape, ...form }: DialogProps & FormProps) {
  return (
    <Dialog title={title} shape={shape} onClose={form.onClose}>
      <Form {...form} />
    </Dialog>
  );
}
