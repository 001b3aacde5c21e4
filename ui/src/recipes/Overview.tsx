import { useQuery } from "@tanstack/react-query";
import { Settings2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Link } from "wouter";
import { api, call, readAllPages } from "../api/client";
import type { Schemas } from "../api/types";
import type { CategoryEntry } from "../categories/directory";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Checkbox, Select } from "../kit/fields";
import { QueryLoader, ShowMoreList } from "../kit/states";
import { Table } from "../kit/Table";
import { useDialog } from "../kit/useDialog";
import { actorName } from "../audit/Actor";
import { SALES } from "../leaders/queries";
import { buildUrl, categoryPath, useQueryParams } from "../lib/url";
import { oneOf } from "../lib/validators";
import { formatNumber } from "../lib/text";
import { formatDateTime } from "../lib/time";
import { useSession } from "../session/session";
import { BulkDialog } from "./BulkDialog";
import { useRecipes } from "./queries";
import "./recipes.css";

/** The overview reads every category, so it is polled rather than refetched at each change. */
const POLL_MS = 15_000;

type OverviewItem = Schemas["Checkup"] & { label: string; recipeName: string };

interface Column {
  heading: string;
  /** Sorts the rows that most need attention first. */
  compare: (a: OverviewItem, b: OverviewItem) => number;
  isDescending?: boolean;
}

const descendingColumn = (heading: string, figure: (line: OverviewItem) => number): Column => ({
  heading,
  compare: (a, b) => figure(b) - figure(a),
  isDescending: true,
});
const edited = ({ last_edit }: OverviewItem) => (last_edit ? Date.parse(last_edit) : 0);

const COLUMNS = {
  name: {
    heading: "Category",
    compare: (a, b) => a.label.localeCompare(b.label, [], { numeric: true }),
  },
  edit: { heading: "Last edit", compare: (a, b) => edited(a) - edited(b) },
  recipe: {
    heading: "Recipe",
    compare: (a, b) => a.recipeName.localeCompare(b.recipeName),
  },
  size: descendingColumn("#Products", (line) => line.size),
  soldout: descendingColumn("#Sold out in first 20", (line) => line.sold_out_on_first_screen),
  unsold: descendingColumn("#Unsold in first 20", (line) => line.unsold_on_first_screen ?? 0),
  arrivals: descendingColumn("#Unplaced arrivals", (line) => line.unplaced_arrivals),
} satisfies Record<string, Column>;

type Sort = keyof typeof COLUMNS;
const SORTS = Object.keys(COLUMNS) as Sort[];

async function readOverview(signal: AbortSignal) {
  const all = await readAllPages((cursor) =>
    call(api.GET("/v1/overview", { params: { query: { cursor, limit: 250 } }, signal })),
  );
  return new Map(all.map((item) => [item.id, item]));
}

/** The "Morning check" table, which shows the categories that need attention. */
export function Overview({ entries, empty }: { entries: CategoryEntry[]; empty: ReactNode }) {
  const recipes = useRecipes().data;
  const overview = useQuery({
    queryKey: ["overview"],
    queryFn: ({ signal }) => readOverview(signal),
    refetchInterval: POLL_MS,
  });
  const lines = (checkups: Map<string, Schemas["Checkup"]>) =>
    entries.flatMap(({ id, label }) => {
      const checkup = checkups.get(id);
      const recipeName = recipes?.find((it) => it.id === checkup?.recipe)?.name ?? checkup?.recipe;
      return checkup ? { ...checkup, label, recipeName: recipeName ?? "" } : [];
    });
  if (entries.length === 0) return empty;
  return (
    <QueryLoader query={overview}>
      {(checkups) => <OverviewTable lines={lines(checkups)} />}
    </QueryLoader>
  );
}

function OverviewTable({ lines }: { lines: OverviewItem[] }) {
  const { canEdit } = useSession();
  const [dialog, open] = useDialog();
  const [checked, setChecked] = useState(new Set<string>());
  const [{ sort = "name", reverse }, setParams] = useQueryParams<{ sort: Sort; reverse: string }>({
    sort: oneOf(COLUMNS),
  });
  const { compare, isDescending = false }: Column = COLUMNS[sort];
  const sorted = lines.toSorted((a, b) => compare(a, b) * (reverse ? -1 : 1));
  const sortBy = (next: Sort) =>
    setParams({ sort: next, reverse: next === sort && !reverse ? "1" : "" });

  // Bulk actions skip checked rows that the search hides.
  const chosen = sorted.filter(({ id }) => checked.has(id));
  const toggle = (id: string, isOn: boolean) =>
    setChecked(new Set(isOn ? [...checked, id] : [...checked].filter((other) => other !== id)));

  return (
    <section className="overview">
      <div className="row">
        {canEdit && (
          <>
            <Checkbox
              label={`All ${formatNumber(lines.length)}`}
              checked={chosen.length === lines.length}
              onChange={({ target }) =>
                setChecked(new Set(target.checked ? lines.map(({ id }) => id) : []))
              }
            />
            <Button
              icon={Settings2}
              disabled={chosen.length === 0}
              onClick={() => open((close) => <BulkDialog categories={chosen} onClose={close} />)}
            >
              Settings{chosen.length > 0 && ` for ${formatNumber(chosen.length)}`}…
            </Button>
          </>
        )}
      </div>
      <Select
        label="Sort by"
        options={Object.fromEntries(SORTS.map((id) => [id, COLUMNS[id].heading.replace("#", "")]))}
        value={sort}
        onChange={({ target }) => sortBy(target.value as Sort)}
      />
      <ShowMoreList items={sorted} size={200}>
        {(shown) => (
          <Table
            label="Morning check"
            columns={SORTS.map((id) => COLUMNS[id].heading)}
            sorting={{
              column: SORTS.indexOf(sort),
              isDescending: isDescending !== Boolean(reverse),
              onSort: (column) => sortBy(SORTS[column]!),
            }}
          >
            {shown.map((line) => (
              <OverviewRow key={line.id} line={line}>
                {canEdit && (
                  <input
                    type="checkbox"
                    aria-label={`Choose ${line.label}`}
                    checked={checked.has(line.id)}
                    onChange={({ target }) => toggle(line.id, target.checked)}
                  />
                )}
              </OverviewRow>
            ))}
          </Table>
        )}
      </ShowMoreList>
      {dialog}
    </section>
  );
}

function OverviewRow({ line, children }: { line: OverviewItem; children: ReactNode }) {
  const { id, label, last_edit, last_editor, recipeName, last_run, members } = line;
  const figure = (n: number) => (
    <td className="number">
      {n > 0 ? <Badge tone="amber">{formatNumber(n)}</Badge> : <span className="muted">0</span>}
    </td>
  );
  return (
    <tr>
      <td>
        <div className="row">
          {children}
          <Link href={categoryPath(id)}>
            <strong>{label}</strong>
          </Link>
          {members && <Badge>By rule</Badge>}
        </div>
      </td>
      <td>
        {last_edit ? formatDateTime(last_edit) : "Never"}{" "}
        <small>
          {last_editor && actorName({ actor: last_editor, actor_kind: line.last_editor_kind })}
        </small>
      </td>
      <td>
        {recipeName || <span className="muted">By hand</span>}{" "}
        <small>{recipeName && last_run && `Ran ${formatDateTime(last_run)}`}</small>
      </td>
      <td className="number">{formatNumber(line.size)}</td>
      {figure(line.sold_out_on_first_screen)}
      <td className="number">
        <Unsold category={id} count={line.unsold_on_first_screen} />
      </td>
      {figure(line.unplaced_arrivals)}
    </tr>
  );
}

/** Links to the products of the first screen, with what each sold in those 30 days. */
function Unsold({ category, count }: { category: string; count: number | null }) {
  if (!count) return <span className="muted">{count ?? "No sales known"}</span>;
  const query = { show: "exposure", period: "30d", top: 20, metric: SALES };
  return (
    <Link href={buildUrl(categoryPath(category, "leaders"), query)} title="Not sold in 30 days">
      <Badge tone="amber">{formatNumber(count)}</Badge>
    </Link>
  );
}
