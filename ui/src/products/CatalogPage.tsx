/**
 * The product catalog and the details of one product.
 *
 * `CatalogPage` lists and searches all products. `ProductSheet` opens from a card in the order
 * editor, and adds the product's position in that category, with its cause and history. Both edit
 * through `ProductForm`, which sends only the changed fields, and delete through `deletion.tsx`.
 * `Price` and `offer.ts` supply the prices, discounts and size availability that cards show.
 */
import { Globe, Package, Pencil, Plus, Trash2, Undo2 } from "lucide-react";
import type { Product } from "../api/types";
import { ImportLink } from "../files/ImportLink";
import { Button, IconButton } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { SearchBox } from "../kit/fields";
import { Content, Page } from "../kit/Page";
import { Picture } from "../kit/Picture";
import { Segmented } from "../kit/Segmented";
import { Empty, InfiniteList } from "../kit/states";
import { Table } from "../kit/Table";
import { useDialog } from "../kit/useDialog";
import { useQueryParams, useSearchText } from "../lib/url";
import { formatPrice } from "../lib/text";
import { MarketsDialog } from "../markets/MarketsDialog";
import { useSession } from "../session/session";
import { ProductBadges } from "../shelf/ProductBadges";
import { DeleteProductDialog, restoreProduct } from "./deletion";
import { ProductForm } from "./ProductForm";
import { useCatalog, useProduct } from "./queries";

export function CatalogPage() {
  const { canEditShop } = useSession();
  const [text, setText] = useSearchText();
  const [{ show }, setParams] = useQueryParams<{ show: string }>();
  const deleted = show === "deleted";
  const catalog = useCatalog(text, undefined, deleted);
  const [dialog, open] = useDialog();
  const edit = (product?: Product) =>
    open((close) => (
      <Dialog title={product ? `Edit ${product.id}` : "New product"} onClose={close}>
        {product ? (
          <CurrentForm product={product} onClose={close} />
        ) : (
          <ProductForm onClose={close} />
        )}
      </Dialog>
    ));

  const empty =
    text || deleted ? (
      <Empty icon={Package} title={text ? "No product matches" : "No product has been deleted"} />
    ) : (
      <Empty icon={Package} title="No products yet" action={<ImportLink />} />
    );

  return (
    <Page
      title="Catalog"
      actions={
        <>
          <SearchBox label="Find in the catalog" value={text} onText={setText} />
          <Segmented
            label="Show"
            options={{ current: "Current", deleted: "Deleted" }}
            value={deleted ? "deleted" : "current"}
            onChange={(next) => setParams({ show: next === "deleted" ? next : undefined })}
          />
          <Button icon={Globe} onClick={() => open((close) => <MarketsDialog onClose={close} />)}>
            Markets
          </Button>
          {canEditShop && (
            <Button tone="primary" icon={Plus} onClick={() => edit()}>
              New product
            </Button>
          )}
        </>
      }
    >
      <Content>
        <InfiniteList list={catalog} empty={empty}>
          {(products) => (
            <Table label="Products" columns={["Product", "SKU", "#Price", "_Actions"]}>
              {products.map((product) => (
                <tr key={product.id}>
                  <td>
                    <div className="row">
                      <Picture url={product.image_url} />
                      <strong>{product.name}</strong>
                      <ProductBadges item={product} />
                    </div>
                  </td>
                  <td className="muted">{product.id}</td>
                  <td className="number">{formatPrice(product)}</td>
                  <td className="number">
                    {canEditShop && deleted && (
                      <Button
                        icon={Undo2}
                        aria-label={`Bring back ${product.name}`}
                        onClick={() => restoreProduct(product)}
                      >
                        Bring back
                      </Button>
                    )}
                    {canEditShop && !deleted && (
                      <>
                        <IconButton
                          icon={Pencil}
                          label={`Edit ${product.name}`}
                          onClick={() => edit(product)}
                        />
                        <IconButton
                          icon={Trash2}
                          label={`Delete ${product.name}`}
                          onClick={() =>
                            open((close) => (
                              <DeleteProductDialog product={product} onClose={close} />
                            ))
                          }
                        />
                      </>
                    )}
                  </td>
                </tr>
              ))}
            </Table>
          )}
        </InfiniteList>
      </Content>
      {dialog}
    </Page>
  );
}

function CurrentForm({ product, onClose }: { product: Product; onClose: () => void }) {
  return <ProductForm product={useProduct(product.id).data ?? product} onClose={onClose} />;
}
