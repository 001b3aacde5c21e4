import { keepPreviousData, useInfiniteQuery, type QueryKey } from "@tanstack/react-query";

interface CursorPage<T> {
  items: T[];
  next: string | null;
}

/** Reads a cursor-paginated list, and flattens the pages loaded so far. */
export function useInfiniteList<T>(
  queryKey: QueryKey,
  read: (cursor?: string) => Promise<CursorPage<T>>,
  refetchInterval?: number,
) {
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => read(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    placeholderData: keepPreviousData,
    ...(refetchInterval && { refetchInterval }),
  });
}

/** What it takes to show a list and page through it. */
export interface PagedList<T> {
  data: T[] | undefined;
  error: Error | null;
  errorUpdateCount: number;
  isPlaceholderData: boolean;
  hasNextPage: boolean;
  fetchNextPage: () => unknown;
  refetch: () => unknown;
}
