import { CloudOff, SearchX, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { hasStatus, isPassing } from "../api/client";
import { explain } from "../api/explain";
import type { List } from "../api/useList";
import { Button } from "./Button";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function Loading() {
  return (
    <div className="loading" role="progressbar" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

interface Query<T> {
  data: T | undefined;
  error: Error | null;
  refetch: () => unknown;
}

export function Failure({ query: { error, refetch } }: { query: Query<unknown> }) {
  const [icon, title] = hasStatus(error, 404)
    ? [SearchX, "Not found"]
    : [isPassing(error) ? CloudOff : TriangleAlert, "This did not load"];
  return (
    <div role="alert">
      <Empty {...{ icon, title }} action={<Button onClick={() => refetch()}>Try again</Button>}>
        {explain(error)}
      </Empty>
    </div>
  );
}

interface LoadedProps<T> {
  query: Query<T>;
  children: (data: T) => ReactNode;
}

/** What was read stays on screen through an outage. */
export function Loaded<T>({ query, children }: LoadedProps<T>) {
  const isUsable = !query.error || isPassing(query.error);
  if (query.data !== undefined && isUsable) return children(query.data);
  return query.error ? <Failure query={query} /> : <Loading />;
}

interface ListedProps<T> {
  list: List<T>;
  empty: ReactNode;
  children: (items: T[]) => ReactNode;
}

export function Listed<T>({ list, empty, children }: ListedProps<T>) {
  return (
    <Loaded query={list}>
      {(items) => (
        <>
          {items.length > 0 ? children(items) : empty}
          {list.hasNextPage && (
            <div className="more">
              <Button tone="quiet" onClick={() => void list.fetchNextPage()}>
                Show more
              </Button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}
