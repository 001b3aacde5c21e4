import type { Action, QueryOf, Schemas } from "../api/types";
import { actorFilter } from "../lib/actors";
import { addPeriods, fromInput } from "../lib/time";
import { useQueryParams } from "../lib/url";
import { useDebounced } from "../lib/useDebounced";
import { oneOf, validateDate, validateUuid } from "../lib/validators";

export const ACTIONS: Record<Action, string> = {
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

export const KINDS = {
  person: "People",
  token: "Tokens",
  command: "Commands",
  system: "Endcap itself",
};

type TextFilter = "product" | "actor" | "id" | "first" | "last" | "change" | "automatic";

export type Filters = Record<TextFilter, string> & { kind: Schemas["ActorKind"]; action: Action };

export type HistoryQuery = Omit<QueryOf<"/v1/history">, "format" | "cursor" | "limit">;

/** Reads History's filters from the URL, and turns them into the API's query. */
export function useHistoryFilters(category?: string) {
  const [filters, setFilters] = useQueryParams<Filters>({
    action: oneOf(ACTIONS),
    kind: oneOf(KINDS),
    id: validateUuid,
    change: validateUuid,
    first: validateDate,
    last: validateDate,
  });
  const actor = useDebounced(filters.actor?.trim()) || undefined;
  // Whoever asks for one actor, one kind of actor or one change wants all of it.
  const canFold = !(actor ?? filters.id ?? filters.kind ?? filters.change);
  const query: HistoryQuery = {
    category,
    q: useDebounced(filters.product?.trim()) || undefined,
    // A person or a token may have one of the names that Endcap's own jobs are shown by.
    ...((filters.id ?? (filters.kind && filters.kind !== "system"))
      ? { actor }
      : actorFilter(actor)),
    ...(filters.kind && { actor_kind: filters.kind }),
    actor_id: filters.id,
    change: filters.change,
    action: filters.action,
    automatic: canFold && !filters.automatic ? false : undefined,
    from: fromInput(filters.first),
    to: fromInput(filters.last && addPeriods(filters.last, 1, "day")),
  };
  return { filters, setFilters, query, canFold };
}

export type HistoryFilters = ReturnType<typeof useHistoryFilters>;
