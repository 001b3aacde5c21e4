import { useQuery } from "@tanstack/react-query";
import { LayoutGrid, Plus, SearchX, Trash2 } from "lucide-react";
import { Link } from "wouter";
import { api, call } from "../api/client";
import { ImportLink } from "../files/ImportLink";
import { Button } from "../kit/Button";
import { SearchBox } from "../kit/fields";
import { Content, Page } from "../kit/Page";
import { Picture } from "../kit/Picture";
import { Segmented } from "../kit/Segmented";
import { Empty, QueryLoader, ShowMoreList } from "../kit/states";
import { useDialog } from "../kit/useDialog";
import { categoryPath, useQueryParams, useSearchText } from "../lib/url";
import { pluralize } from "../lib/text";
import { Notices } from "../notices/Notices";
import { Overview } from "../recipes/Overview";
import { useSession } from "../session/session";
import { CategoryDialog } from "./CategoryDialog";
import { joinPath, type CategoryEntry } from "./directory";
import { useCategories } from "./queries";
import "./categories.css";

export function CategoriesPage() {
  const { canEditShop } = useSession();
  const [text, setText] = useSearchText();
  const [{ show }, setParams] = useQueryParams<{ show: string }>();
  const deleted = show === "deleted";
  const categories = useCategories(text, deleted);
  const [dialog, open] = useDialog();

  const empty = text ? (
    <Empty icon={SearchX} title="No category matches" />
  ) : deleted ? (
    <Empty icon={Trash2} title="No category has been deleted" />
  ) : (
    <Empty icon={LayoutGrid} title="No categories yet" action={<ImportLink />}>
      An export from your shop brings in its products and categories in one go.
    </Empty>
  );

  return (
    <Page
      title="Categories"
      actions={
        <>
          <SearchBox label="Find categories" value={text} onText={setText} />
          <Segmented
            label="Show"
            options={{ current: "Current", check: "Morning check", deleted: "Deleted" }}
            value={deleted || show === "check" ? show : "current"}
            onChange={(next) => setParams({ show: next === "current" ? undefined : next })}
          />
          {canEditShop && (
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
        <Notices />
        <QueryLoader query={categories}>
          {(entries) =>
            show === "check" ? (
              <Overview entries={entries} empty={empty} />
            ) : (
              <ShowMoreList items={entries} size={48} empty={empty}>
                {(items) => (
                  <ul className="category-tiles">
                    {items.map((category) => (
                      <Tile key={category.id} category={category} />
                    ))}
                  </ul>
                )}
              </ShowMoreList>
            )
          }
        </QueryLoader>
      </Content>
      {dialog}
    </Page>
  );
}

function Tile({ category: { id, name, leaf, path, size, deleted } }: { category: CategoryEntry }) {
  const params = { path: { id }, query: { limit: 3 } };
  const top = useQuery({
    queryKey: ["category", id, "cover"],
    queryFn: () => call(api.GET("/v1/categories/{id}/top", { params })),
    enabled: !deleted,
  });
  return (
    <li>
      <Link href={categoryPath(id)} title={name}>
        <span className="cover">
          {[0, 1, 2].map((nth) => (
            <Picture key={nth} url={top.data?.items[nth]?.image_url} />
          ))}
        </span>
        <strong className="clip">{leaf}</strong>
        <small>
          {deleted ? "Deleted" : pluralize(size, "product")}
          {path.length > 1 && ` in ${joinPath(path.slice(0, -1))}`}
        </small>
      </Link>
    </li>
  );
}
