/**
 * The views of the past: who changed what, and what shoppers saw.
 *
 * `History` lists changes to orders, which `describeChange.ts` turns into sentences, and
 * `AccessHistory` lists changes to people and tokens. `PastView` shows a category at one time or
 * version and `Compare` at two; `moment.tsx` steps between versions. `Timeline` charts one
 * product's position. `Exposure` reports time spent in top positions, and `Placements` and its
 * printable `Statement` report how much of each pin was delivered.
 *
 * Filters are kept in the URL, so a report can be shared as a link.
 */
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { History as HistoryIcon, X } from "lucide-react";
import { useId, type ComponentProps, type ReactNode } from "react";
import { api, call } from "../api/client";
import type { Action, QueryOf, Schemas } from "../api/types";
import { useInfiniteList } from "../api/useInfiniteList";
import { Button } from "../kit/Button";
import { DownloadCsv } from "../kit/Download";
import { Input, Select } from "../kit/fields";
import { Content, Page } from "../kit/Page";
import { Empty, InfiniteList } from "../kit/states";
import { actorLabel } from "../lib/actors";
import { useQueryParams } from "../lib/url";
import { validateDate, validateUuid, oneOf } from "../lib/validators";
import { addPeriods, fromInput } from "../lib/time";
import { useDebounced } from "../lib/useDebounced";
import { useCatalog } from "../products/queries";
import { NavLink } from "../shell/NavLink";
import { tagOf } from "./Actor";
import { ByDay } from "./ByDay";
import { HistoryChange } from "./HistoryChange";
import "./audit.css";

const ACTIONS: Record<Action, string> = {
  move: "Moved",
  swap: "Swapped",
  add: "Added",
  remove: "Removed",
  pin: "Pinned",
  unpin: "Unpinned",
  hide: "Hidden",
  show: "Unhidden",
  hold: "Held",
  release: "Released",
  sell_out: "Sold out",
  restock: "Restocked",
  publish: "Published",
  unpublish: "Unpublished",
  settings: "Settings",
  respace: "Respaced",
};

const KINDS = { person: "People", token: "Tokens", command: "Commands", system: "Endcap itself" };
const MAX_SUGGESTIONS = 20;

type Filters = Record<"product" | "actor" | "id" | "first" | "last", string> & {
  kind: Schemas["ActorKind"];
  action: Action;
};

export function HistoryFrame({ actions, children }: { actions?: ReactNode; children: ReactNode }) {
  const tabs = (
    <nav className="tabs" aria-label="History">
      <NavLink href="/history">Orders</NavLink>
      <NavLink href="/history/access">People and tokens</NavLink>
    </nav>
  );
  return (
    <Page title="History" {...{ actions, tabs }}>
      {children}
    </Page>
  );
}

export function HistoryPage() {
  return (
    <HistoryFrame>
      <History />
    </HistoryFrame>
  );
}

export function History({ category }: { category?: string }) {
  const [filters, setParams] = useQueryParams<Filters>({
    action: oneOf(ACTIONS),
    kind: oneOf(KINDS),
    id: validateUuid,
    first: validateDate,
    last: validateDate,
  });
  const query: QueryOf<"/v1/history"> = {
    category,
    q: useDebounced(filters.product?.trim()) || undefined,
    actor: useDebounced(filters.actor?.trim()) || undefined,
    actor_kind: filters.kind,
    actor_id: filters.id,
    action: filters.action,
    from: fromInput(filters.first),
    to: fromInput(filters.last && addPeriods(filters.last, 1, "day")),
  };
  const history = useInfiniteList(["shop", "history", query], (cursor) =>
    call(api.GET("/v1/history/changes", { params: { query: { ...query, cursor, limit: 50 } } })),
  );
  const products = useCatalog(filters.product ?? "").data?.map(({ name }) => name);
  const actors = useQuery({
    queryKey: ["actors", query.actor],
    queryFn: () => call(api.GET("/v1/history/actors", { params: { query: { q: query.actor } } })),
    placeholderData: keepPreviousData,
  }).data?.items;
  const bind = (name: keyof Filters, cleared: Partial<Filters> = {}) => ({
    value: filters[name] ?? "",
    onChange: ({ target }: { target: { value: string } }) =>
      setParams({ ...cleared, [name]: target.value }),
  });

  return (
    <>
      <div className="toolbar history-tools">
        <AutocompleteInput
          label="Product"
          placeholder="Name or SKU"
          suggestions={products}
          {...bind("product")}
        />
        <AutocompleteInput
          label="Who"
          placeholder="Anyone"
          suggestions={actors}
          labelOf={actorLabel}
          {...bind("actor", { id: "" })}
        />
        {filters.id ? (
          <Button
            icon={X}
            title="Include others of this name"
            onClick={() => setParams({ id: "" })}
          >
            Only {tagOf(filters.id)}
          </Button>
        ) : (
          <Select label="Kind" blank="Any kind" options={KINDS} {...bind("kind")} />
        )}
        <Select label="Action" blank="Any action" options={ACTIONS} {...bind("action")} />
        <Input label="From" type="date" max="9999-12-30" {...bind("first")} />
        <Input label="To" type="date" max="9999-12-30" {...bind("last")} />
        <span className="grow" />
        <DownloadCsv path="/v1/history" query={query} />
      </div>
      <Content>
        <InfiniteList
          list={history}
          empty={
            <Empty icon={HistoryIcon} title="No changes found">
              {query.actor && "Give the whole name of who acted, or choose one as you type."}
            </Empty>
          }
        >
          {(changes) => (
            <ByDay items={changes} time={({ items }) => items[0]!.at}>
              {(change) => (
                <HistoryChange
                  key={`${change.items[0]!.version} ${change.items[0]!.category}`}
                  {...{ change, query }}
                />
              )}
            </ByDay>
          )}
        </InfiniteList>
      </Content>
    </>
  );
}

interface AutocompleteInputProps extends ComponentProps<typeof Input> {
  suggestions?: string[];
  labelOf?: (text: string) => string;
}

function AutocompleteInput({ suggestions = [], labelOf, ...input }: AutocompleteInputProps) {
  const id = useId();
  return (
    <>
      <Input list={id} maxLength={1000} {...input} />
      <datalist id={id}>
        {[...new Set(suggestions)].slice(0, MAX_SUGGESTIONS).map((text) => (
          <option key={text} value={text} label={labelOf?.(text)} />
        ))}
      </datalist>
    </>
  );
}
