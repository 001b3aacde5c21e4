import { SearchX } from "lucide-react";
import { useState } from "react";
import type { Product } from "../../api/types";
import { SearchBox } from "../../kit/fields";
import { FormDialog } from "../../kit/Form";
import { Empty, InfiniteList } from "../../kit/states";
import { pluralize } from "../../lib/text";
import { useCatalog } from "../../products/queries";
import { ProductChoice } from "./ProductChoice";
import type { EditDialogProps } from "./props";

export function AddDialog({ source, submit, onClose }: EditDialogProps) {
  const [text, setText] = useState("");
  const [chosen, setChosen] = useState<Product[]>([]);
  const products = chosen.map(({ id }) => id);
  const catalog = useCatalog(text, source.category);
  const toggle = (product: Product) =>
    setChosen(
      products.includes(product.id)
        ? chosen.filter(({ id }) => id !== product.id)
        : [...chosen, product],
    );

  return (
    <FormDialog
      title="Add products"
      shape="wide"
      action={products.length > 0 ? `Add ${pluralize(products.length, "product")}` : "Add"}
      disabled={products.length === 0}
      onSubmit={() => submit([{ op: "add", products }], chosen)}
      onClose={onClose}
    >
      <SearchBox label="Search the catalog" value={text} onText={setText} />
      <div className="choices" role="group" aria-label="Catalog">
        <InfiniteList
          list={catalog}
          empty={
            <Empty icon={SearchX} title="Nothing to add">
              This lists the catalog's products that are not in the category yet. New ones come from
              Catalog or Import.
            </Empty>
          }
        >
          {(items) =>
            items.map((product) => (
              <ProductChoice
                key={product.id}
                product={product}
                type="checkbox"
                checked={products.includes(product.id)}
                onChange={() => toggle(product)}
              />
            ))
          }
        </InfiniteList>
      </div>
    </FormDialog>
  );
}
