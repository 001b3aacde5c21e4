/**
 * The dialogs that the order editor's commands open.
 *
 * A command in `../commands.tsx` makes a `DialogRequest`, and `EditDialog` renders it with the
 * props in `props.ts`. The dialog turns its form into API operations and calls `submit`. That sends
 * them with the version on screen when the dialog opened, so that the server can detect a conflict
 * with a colleague's change. `ShortcutsDialog` and `FilteredOutDialog` only inform or confirm.
 */
import { useState, type ComponentType } from "react";
import type { Item } from "../../shelf/source";
import type { Shelf } from "../../shelf/useShelf";
import type { Editor } from "../useEditor";
import type { EditDialogProps } from "./props";

/** A dialog that a command has opened, for the products that were then selected. */
export interface DialogRequest {
  Dialog: ComponentType<EditDialogProps>;
  items: Item[];
}

interface Props extends DialogRequest {
  shelf: Shelf;
  editor: Editor;
  onClose: () => void;
}

export function EditDialog({ Dialog, items, shelf, editor, onClose }: Props) {
  // After a conflict has been shown, a retry uses the current version so that it succeeds.
  const [baseVersion, setBaseVersion] = useState<number | undefined>(shelf.version);
  const submit: EditDialogProps["submit"] = (ops, named) =>
    editor.submit({ ops, items, named, baseVersion }).finally(() => setBaseVersion(undefined));
  return <Dialog source={shelf.source} {...{ items, submit, onClose }} />;
}
