import { keepPreviousData, useInfiniteQuery, type QueryKey } from "@tanstack/react-query";

interface Page<T> {
  items: T[];
  next: string | null;
}

/** A list that the API answers a page at a time. */
export function useList<T>(
  queryKey: QueryKey,
  read: (cursor?: string) => Promise<Page<T>>,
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

export type List<T> = ReturnType<typeof useList<T>>;
