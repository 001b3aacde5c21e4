import { SearchX } from "lucide-react";
import { useState } from "react";
import { SearchBox } from "../../kit/fields";
import { FormDialog } from "../../kit/Form";
import { Empty, Listed } from "../../kit/states";
import { count } from "../../lib/text";
import { useCatalog } from "../../products/queries";
import { ProductChoice } from "./ProductChoice";
import type { EditDialogProps } from "./props";

export function AddDialog({ source, submit, onClose }: EditDialogProps) {
  const [text, setText] = useState("");
  const [products, setProducts] = useState<string[]>([]);
  const catalog = useCatalog(text, source.category);
  const toggle = (id: string) =>
    setProducts(products.includes(id) ? products.filter((one) => one !== id) : [...products, id]);

  return (
    <FormDialog
      title="Add products"
      shape="wide"
      action={products.length > 0 ? `Add ${count(products.length, "product")}` : "Add"}
      disabled={products.length === 0}
      onSubmit={() => submit([{ op: "add", products }])}
      onClose={onClose}
    >
      <SearchBox label="Search the catalog" value={text} onText={setText} />
      <div className="choices" role="group" aria-label="Catalog">
        <Listed
          list={catalog}
          empty={
            <Empty icon={SearchX} title="Nothing to add">
              Products that are in this category already are not listed.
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
                onChange={() => toggle(product.id)}
              />
            ))
          }
        </Listed>
      </div>
    </FormDialog>
  );
}
