import { Clock } from "lucide-react";
import { Link } from "wouter";
import { hasStatus } from "../api/client";
import { Arranger } from "../arrange/Arranger";
import { Compare } from "../audit/Compare";
import { Exposure } from "../audit/Exposure";
import { History } from "../audit/History";
import { Campaigns } from "../campaigns/Campaigns";
import { Page } from "../kit/Page";
import { Leaders } from "../leaders/Leaders";
import { categoryPath, useChoices } from "../lib/address";
import { count } from "../lib/text";
import { formatMoment } from "../lib/time";
import { NavLink } from "../shell/NavLink";
import { CategoryMenu } from "./CategoryMenu";
import { useCategory } from "./queries";

const TABS = [
  { path: "", label: "Products", View: Products },
  { path: "campaigns", label: "Campaigns", View: Campaigns },
  { path: "leaders", label: "Leaders", View: Leaders },
  { path: "history", label: "History", View: History },
  { path: "compare", label: "Compare", View: Compare },
  { path: "exposure", label: "Exposure", View: Exposure },
];

export function CategoryPage({ id, tab = "" }: { id: string; tab?: string }) {
  const { data, error } = useCategory(id);
  // A deleted category keeps its past, so the tabs stay.
  const isGone = hasStatus(error, 404);
  const category = isGone ? undefined : data;
  const View = TABS.find(({ path }) => path === tab)?.View ?? Products;

  return (
    <Page
      title={category?.name ?? id}
      note={category ? count(category.size, "product") : isGone && "Not a current category"}
      actions={category && <CategoryMenu category={category} />}
      tabs={
        <nav className="tabs" aria-label="Category">
          {TABS.map(({ path, label }) => (
            <NavLink key={path} href={categoryPath(id, path)}>
              {label}
            </NavLink>
          ))}
        </nav>
      }
    >
      <View category={id} />
    </Page>
  );
}

function Products({ category }: { category: string }) {
  const [{ at, version }] = useChoices<{ at: string; version: string }>();
  return (
    <>
      {(at ?? version) && (
        <p className="banner amber">
          <Clock />
          <span className="grow">
            As it was <strong>{at ? formatMoment(at) : `after version ${version}`}</strong>. Names,
            prices and pictures are today's.
          </span>
          <Link className="button plain" href={categoryPath(category)}>
            Back to now
          </Link>
        </p>
      )}
      <Arranger source={{ category, at, version: version ? Number(version) : undefined }} />
    </>
  );
}
