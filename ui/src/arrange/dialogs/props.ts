import type { Op } from "../../api/types";
import type { Item, Source } from "../../shelf/source";

export interface EditDialogProps {
  source: Source;
  /** The selection, top first. */
  items: Item[];
  /** `named` are products beyond the selection that the operations name. */
  submit: (ops: Op[], named?: Pick<Item, "id" | "name">[]) => Promise<void>;
  onClose: () => void;
}
