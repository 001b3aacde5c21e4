import { CloudOff, SearchX, TriangleAlert, type LucideIcon } from "lucide-react";
import { useState, type ReactNode } from "react";
import { hasStatus, isTransient } from "../api/client";
import { explain } from "../api/explain";
import type { PagedList } from "../api/useInfiniteList";
import { useDelayedFlag } from "../lib/useDebounced";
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

interface QueryState<T> {
  data: T | undefined;
  error: Error | null;
  /** Whether `data` belongs to the previous query key. */
  isPlaceholderData?: boolean;
  errorUpdateCount?: number;
  refetch: () => unknown;
}

export function QueryError({ query: { error, refetch } }: { query: QueryState<unknown> }) {
  const [icon, title] = hasStatus(error, 404)
    ? [SearchX, "Not found"]
    : [isTransient(error) ? CloudOff : TriangleAlert, "This did not load"];
  return (
    <div role="alert">
      <Empty {...{ icon, title }} action={<Button onClick={() => refetch()}>Try again</Button>}>
        {explain(error)}
      </Empty>
    </div>
  );
}

interface QueryLoaderProps<T> {
  query: QueryState<T>;
  children: (data: T) => ReactNode;
}

/**
 * Renders a query's data, error or loading state. Loaded data stays through an outage, but data
 * from a previous query key stays only briefly.
 */
export function QueryLoader<T>({ query, children }: QueryLoaderProps<T>) {
  const isUsable = !query.error || isTransient(query.error);
  const isOutdated = useDelayedFlag(query.isPlaceholderData ?? false);
  // Remember the error, because each retry clears it and the message would flicker.
  const [failure, setFailure] = useState(query.error);
  if (query.error && query.error !== failure) setFailure(query.error);
  const isRetrying = query.data === undefined && (query.errorUpdateCount ?? 0) > 0;
  const error = query.error ?? (isRetrying ? failure : null);
  if (query.data !== undefined && isUsable && !isOutdated) return children(query.data);
  return error ? <QueryError query={{ ...query, error }} /> : <Loading />;
}

interface InfiniteListProps<T> {
  list: PagedList<T>;
  empty: ReactNode;
  children: (items: T[]) => ReactNode;
}

export function InfiniteList<T>({ list, empty, children }: InfiniteListProps<T>) {
  return (
    <QueryLoader query={list}>
      {(items) => (
        <>
          {items.length > 0 ? children(items) : empty}
          {list.hasNextPage && <ShowMoreButton onClick={() => void list.fetchNextPage()} />}
        </>
      )}
    </QueryLoader>
  );
}

interface ShowMoreListProps<T> {
  items: T[];
  size: number;
  empty?: ReactNode;
  children: (items: T[]) => ReactNode;
}

/** Renders a long in-memory list `size` items at a time. */
export function ShowMoreList<T>({ items, size, empty, children }: ShowMoreListProps<T>) {
  const [length, setLength] = useState(size);
  if (items.length === 0) return empty;
  return (
    <>
      {children(items.slice(0, length))}
      {items.length > length && <ShowMoreButton onClick={() => setLength(length + size)} />}
    </>
  );
}

function ShowMoreButton({ onClick }: { onClick: () => void }) {
  return (
    <div className="more">
      <Button tone="quiet" onClick={onClick}>
        Show more
      </Button>
    </div>
  );
}
