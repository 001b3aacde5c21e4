import { useQuery } from "@tanstack/react-query";
import { ExternalLink, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, call, hasStatus } from "../api/client";
import { describeUntil } from "../arrange/describe";
import type { Editor } from "../arrange/useEditor";
import { Timeline } from "../audit/Timeline";
import { Button } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { Picture } from "../kit/Picture";
import { QueryLoader } from "../kit/states";
import { useDialog } from "../kit/useDialog";
import { buildUrl, categoryPath } from "../lib/url";
import { formatNumber, safeHttpUrl } from "../lib/text";
import { ProductMarkets } from "../markets/ProductMarkets";
import { PositionExplanation } from "../recipes/PositionExplanation";
import { useSession } from "../session/session";
import { useMembers } from "../shelf/members";
import { ProductBadges } from "../shelf/ProductBadges";
import { isInThePast, type Item, type ShelfSource } from "../shelf/source";
import { DeleteProductDialog } from "./deletion";
import { ProductDetails } from "./ProductDetails";
import { Price } from "./Price";
import { ProductForm } from "./ProductForm";
import { useProduct } from "./queries";
import "./products.css";

interface Props {
  source: ShelfSource;
  /** The product as it was when the sheet opened. */
  item: Item;
  editor: Editor;
  onClose: () => void;
}

export function ProductSheet({ source, item, editor, onClose }: Props) {
  const { canEditShop } = useSession();
  const [isEditing, setEditing] = useState(false);
  const [dialog, open] = useDialog();
  const product = useProduct(item.id);
  const member = useMember(source, item.id);
  const isPast = isInThePast(source);
  const members = useMembers(source, [item.id]);
  const isDeleted = !isPast && hasStatus(product.error, 404);
  const hasLeft = members?.size === 0;
  const known = isPast ? member.data : product.data;
  const shown = known ?? item;
  const decisions = members ? members.get(item.id) : item;
  const link = safeHttpUrl(shown.url);

  if (isDeleted) {
    return (
      <Dialog title={shown.name} shape="sheet" onClose={onClose}>
        <p className="callout amber" role="alert">
          This product has been deleted. Deleted, in the catalog, can bring it back.
        </p>
      </Dialog>
    );
  }
  return (
    <Dialog title={shown.name} shape="sheet" onClose={onClose}>
      {hasLeft && (
        <p className="callout amber" role="alert">
          This product is no longer in this category.
        </p>
      )}
      {source.market && (
        <p className="callout">
          The price, stock and positions here are the shop's own.
          {!isPast && " What differs is under Markets."}
        </p>
      )}
      <div className="product-summary">
        <Picture url={shown.image_url} />
        <div>
          <small>{item.id}</small>
          <strong>
            <Price product={shown} />
          </strong>
          <div className="row">
            <ProductBadges
              item={{ ...shown, pin: null, held: false, hidden: false, ...decisions }}
            />
          </div>
          <div className="row">
            {canEditShop && known && !isPast && (
              <>
                <Button icon={Pencil} disabled={isEditing} onClick={() => setEditing(true)}>
                  Edit
                </Button>
                <Button
                  icon={Trash2}
                  onClick={() =>
                    open((close) => (
                      <DeleteProductDialog
                        product={shown}
                        editor={editor}
                        onDeleted={onClose}
                        onClose={close}
                      />
                    ))
                  }
                >
                  Delete…
                </Button>
              </>
            )}
            {link && (
              <a className="button plain" href={link} target="_blank" rel="noreferrer">
                <ExternalLink />
                Open in the shop
              </a>
            )}
          </div>
        </div>
      </div>
      {isEditing && <ProductForm product={product.data} onClose={() => setEditing(false)} />}
      {!isEditing && !source.plan && !hasLeft && <MemberPosition member={member} />}
      {!isEditing && !isPast && product.data && <ProductMarkets product={product.data} />}
      {!isEditing && known && <ProductDetails product={known} />}
      {!isEditing && !source.plan && (
        <>
          <Timeline source={source} product={item.id} />
          <Link
            className="link"
            href={buildUrl(categoryPath(source.category, "history"), { product: item.id })}
          >
            All its history in this category
          </Link>
        </>
      )}
      {dialog}
    </Dialog>
  );
}

function useMember({ category: id, at, version, plan }: ShelfSource, product: string) {
  const params = { path: { id, product }, query: { at, version } };
  return useQuery({
    queryKey: ["category", id, "standing", params],
    queryFn: () => call(api.GET("/v1/categories/{id}/products/{product}", { params })),
    enabled: !plan,
  });
}

function MemberPosition({ member }: { member: ReturnType<typeof useMember> }) {
  return (
    <QueryLoader query={member}>
      {({ position, served_position: served, explanation, pin, hidden_until, why, ...hold }) => (
        <section>
          <dl className="figures">
            <div>
              <dt>Arranged at</dt>
              <dd>{formatNumber(position)}</dd>
            </div>
            <div>
              <dt>Shoppers see it at</dt>
              <dd>{served ? formatNumber(served) : "Not shown"}</dd>
            </div>
          </dl>
          {explanation && <p className="muted">{explanation}</p>}
          {pin?.until && <p className="muted">Pinned{describeUntil(pin.until)}.</p>}
          {hidden_until && <p className="muted">Hidden{describeUntil(hidden_until)}.</p>}
          <PositionExplanation why={why} hold={hold} />
        </section>
      )}
    </QueryLoader>
  );
}
