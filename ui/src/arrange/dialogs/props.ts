import type { Op } from "../../api/types";
import type { Item, ShelfSource } from "../../shelf/source";

export interface EditDialogProps {
  source: ShelfSource;
  /** The selected products, in position order. */
  items: Item[];
  /** `named` lists unselected products that the operations refer to, for their names. */
  submit: (ops: Op[], named?: Pick<Item, "id" | "name">[]) => Promise<void>;
  onClose: () => void;
}
