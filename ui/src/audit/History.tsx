/**
 * The views of the past: who changed what, and what shoppers saw.
 *
 * `History` lists what `useHistory` merges from three records: changes to orders, writes to
 * products, and edits to recipes and campaigns. `HistoryChange` shows the first two and
 * `HistoryEdit` the third, and the `describe` files turn them into sentences. `AccessHistory` lists
 * changes to people and tokens. `PastView` shows a category at one time or version and `Compare` at
 * two; `moment.tsx` steps between versions. `Timeline` charts one product's position. `Placements`
 * and its printable `Statement` report how much of each pin was delivered.
 *
 * Filters are kept in the URL, so a report can be shared as a link.
 */
import { History as HistoryIcon, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../kit/Button";
import { DownloadCsv } from "../kit/Download";
import { Checkbox } from "../kit/fields";
import { Content, Page } from "../kit/Page";
import { Empty, InfiniteList } from "../kit/states";
import { UndoAll } from "../recovery/UndoAll";
import { useSession } from "../session/session";
import { NavLink } from "../shell/NavLink";
import { ByDay } from "./ByDay";
import { HistoryChange } from "./HistoryChange";
import { HistoryEdit } from "./HistoryEdit";
import { HistoryTools } from "./HistoryTools";
import { useHistory } from "./useHistory";
import { useHistoryFilters } from "./useHistoryFilters";
import "./audit.css";

export function HistoryFrame({ actions, children }: { actions?: ReactNode; children: ReactNode }) {
  const tabs = useSession().canReadAccess && (
    <nav className="tabs" aria-label="History">
      <NavLink href="/history">Changes</NavLink>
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
  const state = useHistoryFilters(category);
  const { filters, setFilters, query, canFold } = state;
  const history = useHistory(query);
  const empty = (
    <Empty icon={HistoryIcon} title="No changes found">
      {query.actor
        ? "Give the whole name of who acted, or choose one as you type."
        : query.automatic === false && "Tick “Show automatic changes” to look among those too."}
    </Empty>
  );

  return (
    <>
      <HistoryTools {...state} />
      <div className="toolbar history-actions">
        <div className="grow">
          {canFold && (
            <Checkbox
              label="Show automatic changes"
              checked={Boolean(filters.automatic)}
              onChange={({ target }) => setFilters({ automatic: target.checked ? "1" : "" })}
            />
          )}
          {filters.change && (
            <Button icon={X} title="Show the others too" onClick={() => setFilters({ change: "" })}>
              Only one change
            </Button>
          )}
        </div>
        {!filters.change && (
          <UndoAll query={query} disabled={!history.data?.some((entry) => "change" in entry)} />
        )}
        <DownloadCsv path="/v1/history" query={query} />
      </div>
      <Content>
        <InfiniteList list={history} empty={empty}>
          {(entries) => (
            <ByDay items={entries} time={({ at }) => at}>
              {(entry) =>
                "change" in entry ? (
                  <HistoryChange key={entry.change} {...{ entry, query }} />
                ) : (
                  <HistoryEdit key={entry.number} edit={entry} />
                )
              }
            </ByDay>
          )}
        </InfiniteList>
      </Content>
    </>
  );
}
