import { useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";
import { explain } from "../api/explain";
import type { Product } from "../api/types";
import { enqueue, retry } from "../api/writes";
import { revertOf } from "../arrange/liveWriter";
import type { Editor } from "../arrange/useEditor";
import { useCategoryLabels } from "../categories/queries";
import { FormDialog } from "../kit/Form";
import { announce, warn } from "../kit/Toasts";
import { QueryLoader } from "../kit/states";
import { pluralize } from "../lib/text";

type ProductRef = Pick<Product, "id" | "name">;

const MAX_NAMED_CATEGORIES = 5;

export function restoreProduct({ id, name }: ProductRef) {
  const restore = () =>
    retry((header) =>
      call(api.POST("/v1/products/{id}/restore", { params: { path: { id }, header } })),
    );
  enqueue(restore).then(
    ({ changed }) =>
      announce(
        `${name} is back in the catalog${changed > 0 ? `, and in ${pluralize(changed, "category", "categories")}` : ""}`,
      ),
    (error) => warn(explain(error, "undo")),
  );
}

interface Props {
  product: ProductRef;
  /** The order editor on screen, whose Undo must take back the deletion before any earlier move. */
  editor?: Editor;
  onDeleted?: () => void;
  onClose: () => void;
}

export function DeleteProductDialog({ product, editor, onDeleted, onClose }: Props) {
  const { id, name } = product;
  const labelOf = useCategoryLabels();
  const dryRun = useQuery({
    queryKey: ["deletion", id],
    queryFn: () =>
      call(api.DELETE("/v1/products/{id}", { params: { path: { id }, query: { dry_run: true } } })),
    staleTime: "static",
    gcTime: 0,
  });

  async function remove() {
    const { id: change } = await enqueue(() =>
      retry((header) =>
        call(api.DELETE("/v1/products/{id}", { params: { path: { id }, header } })),
      ),
    );
    const label = `Deleted ${name}`;
    if (change) editor?.pushUndo({ label, revert: revertOf(change) });
    announce(label, {
      label: "Undo",
      run: change && editor ? editor.undo : () => restoreProduct(product),
    });
    onDeleted?.();
  }

  return (
    <FormDialog
      title={`Delete ${name}?`}
      action="Delete"
      danger
      disabled={!dryRun.data}
      onSubmit={remove}
      onClose={onClose}
    >
      <QueryLoader query={dryRun}>
        {({ changed, items }) => (
          <p>
            {id} leaves the catalog
            {changed > MAX_NAMED_CATEGORIES
              ? ` and ${pluralize(changed, "category", "categories")}`
              : changed > 0 &&
                ` and its categories: ${items.map(({ category }) => labelOf(category)).join(", ")}`}
            . You can bring it back from Deleted, in the catalog.
          </p>
        )}
      </QueryLoader>
    </FormDialog>
  );
}
