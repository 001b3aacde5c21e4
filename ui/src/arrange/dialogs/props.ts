import type { Op } from "../../api/types";
import type { Item, ShelfSource } from "../../shelf/source";
import type { Edit } from "../useEditor";

export interface EditDialogProps {
  source: ShelfSource;
  /** The selected products, in position order. */
  items: Item[];
  /** `named` lists unselected products that the operations refer to. */
  submit: (ops: Op[], named?: Edit["named"]) => Promise<void>;
  onClose: () => void;
}
