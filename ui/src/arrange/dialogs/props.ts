import type { Op } from "../../api/types";
import type { Item, ShelfSource } from "../../shelf/source";

export interface EditDialogProps {
  source: ShelfSource;
  /** The selection, top first. */
  items: Item[];
  /** `named` are products beyond the selection that the operations name. */
  submit: (ops: Op[], named?: Pick<Item, "id" | "name">[]) => Promise<void>;
  onClose: () => void;
}
