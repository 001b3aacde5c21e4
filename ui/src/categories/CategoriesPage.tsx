import { useQuery } from "@tanstack/react-query";
import { LayoutGrid, Plus, SearchX } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, call } from "../api/client";
import type { Category } from "../api/types";
import { Button } from "../kit/Button";
import { SearchBox } from "../kit/fields";
import { Content, Page } from "../kit/Page";
import { Picture } from "../kit/Picture";
import { Empty, Listed } from "../kit/states";
import { useDialog } from "../kit/useDialog";
import { categoryPath } from "../lib/address";
import { count } from "../lib/text";
import { useSession } from "../session/session";
import { CategoryDialog } from "./CategoryDialog";
import { useCategories } from "./queries";
import "./categories.css";

export function CategoriesPage() {
  const { canEdit } = useSession();
  const [text, setText] = useState("");
  const categories = useCategories(text);
  const [dialog, open] = useDialog();

  const empty = text ? (
    <Empty icon={SearchX} title="No category matches" />
  ) : (
    <Empty
      icon={LayoutGrid}
      title="No categories yet"
      action={
        canEdit && (
          <Link className="button plain" href="/import">
            Import a file
          </Link>
        )
      }
    >
      An export from your shop brings in its products and categories in one go.
    </Empty>
  );

  return (
    <Page
      title="Categories"
      actions={
        <>
          <SearchBox label="Search categories" value={text} onText={setText} />
          {canEdit && (
            <Button
              tone="primary"
              icon={Plus}
              onClick={() => open((close) => <CategoryDialog onClose={close} />)}
            >
              New category
            </Button>
          )}
        </>
      }
    >
      <Content>
        <Listed list={categories} empty={empty}>
          {(items) => (
            <ul className="category-tiles">
              {items.map((category) => (
                <Tile key={category.id} category={category} />
              ))}
            </ul>
          )}
        </Listed>
      </Content>
      {dialog}
    </Page>
  );
}

function Tile({ category: { id, name, size } }: { category: Category }) {
  const params = { path: { id }, query: { limit: 3 } };
  const top = useQuery({
    queryKey: ["category", id, "cover"],
    queryFn: () => call(api.GET("/v1/categories/{id}/top", { params })),
  });
  return (
    <li>
      <Link href={categoryPath(id)}>
        <span className="cover">
          {[0, 1, 2].map((nth) => (
            <Picture key={nth} url={top.data?.items[nth]?.image_url} />
          ))}
        </span>
        <strong className="clip">{name}</strong>
        <small>{count(size, "product")}</small>
      </Link>
    </li>
  );
}
