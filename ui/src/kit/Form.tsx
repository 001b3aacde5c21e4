import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { refresh } from "../api/queryClient";
import { explain, type ErrorContext } from "../api/explain";
import { Button } from "./Button";
import { Dialog, type DialogProps } from "./Dialog";
import { warn } from "./Toasts";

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
  onSubmit: (getField: GetField) => unknown;
  onClose?: () => void;
  children?: ReactNode;
}

/** If submitting fails, the form says why and keeps what was entered. */
export function Form({
  action,
  danger,
  disabled,
  errorContext,
  onSubmit,
  onClose,
  children,
}: FormProps) {
  const submit = useMutation({
    mutationFn: async (form: HTMLFormElement) => {
      const data = new FormData(form);
      return await onSubmit((name) => (data.get(name) as string | null) ?? "");
    },
    // The user may have closed the form before the response arrived.
    onSuccess: (outcome, form) => {
      if (outcome === KEEP_OPEN) return;
      if (form.isConnected) onClose?.();
      void refresh();
    },
    onError: (error, form) => form.isConnected || warn(explain(error, errorContext)),
  });

  return (
    <form
      className="form"
      aria-busy={submit.isPending}
      onSubmit={(event) => {
        event.preventDefault();
        if (!submit.isPending) submit.mutate(event.currentTarget);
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
