import { useState, type ReactNode } from "react";

type Render = (close: () => void) => ReactNode;

/** Returns the open dialog to render, and a function that opens one. */
export function useDialog() {
  const [dialog, setDialog] = useState<ReactNode>(null);
  const open = (render: Render) => setDialog(render(() => setDialog(null)));
  return [dialog, open] as const;
}

export type OpenDialog = ReturnType<typeof useDialog>[1];
