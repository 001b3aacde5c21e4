import { SearchX } from "lucide-react";
import { useState } from "react";
import type { Product } from "../../api/types";
import { AlsoChosen } from "../../kit/AlsoChosen";
import { SearchBox } from "../../kit/fields";
import { FormDialog } from "../../kit/Form";
import { Empty, InfiniteList } from "../../kit/states";
import { listSome, pluralize } from "../../lib/text";
import { useCatalog } from "../../products/queries";
import { useMembers } from "../../shelf/members";
import { ProductChoice } from "./ProductChoice";
import type { EditDialogProps } from "./props";

const MAX_NAMED = 5;

export function AddDialog({ source, submit, onClose }: EditDialogProps) {
  const [text, setText] = useState("");
  const [ticked, setTicked] = useState<Product[]>([]);
  // Someone may add one meanwhile, for which the server would refuse them all.
  const members = useMembers(
    source,
    ticked.map(({ id }) => id),
  );
  const { here = [], chosen = [] } = Object.groupBy(ticked, ({ id }) =>
    members?.has(id) ? "here" : "chosen",
  );
  const products = chosen.map(({ id }) => id);
  const catalog = useCatalog(text, source.category);
  const isTicked = (product: Product) => ticked.some(({ id }) => id === product.id);
  const toggle = (product: Product) =>
    setTicked(
      isTicked(product) ? ticked.filter(({ id }) => id !== product.id) : [...ticked, product],
    );

  return (
    <FormDialog
      title="Add products"
      shape="wide"
      action={products.length > 0 ? `Add ${pluralize(products.length, "product")}` : "Add"}
      disabled={products.length === 0}
      isDirty={products.length > 1}
      onSubmit={() => submit([{ op: "add", products }], chosen)}
      onClose={onClose}
    >
      <SearchBox label="Find in the catalog" value={text} onText={setText} />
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
                checked={isTicked(product)}
                onChange={() => toggle(product)}
              />
            ))
          }
        </InfiniteList>
      </div>
      <AlsoChosen chosen={chosen} listed={catalog.data} />
      {here.length > 0 && (
        <p className="callout" role="status">
          Here already, and so left out:{" "}
          {listSome(
            here.map(({ name }) => name),
            MAX_NAMED,
          )}
          .
        </p>
      )}
    </FormDialog>
  );
}
