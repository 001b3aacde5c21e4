import type { Op } from "../../api/types";
import type { Item, Source } from "../../shelf/source";

export interface EditDialogProps {
  source: Source;
  /** The selection, top first. */
  items: Item[];
  /** `others` are products beyond the selection that the operations name. */
  submit: (ops: Op[], others?: Item[]) => Promise<void>;
  onClose: () => void;
}
