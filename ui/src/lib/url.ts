/**
 * Small helpers that import nothing from the other folders.
 *
 * This file builds URLs and keeps page state in the query string, checked by `validators.ts`.
 * `history.ts` navigates.
 * `time.ts` formats and parses times in the shop's time zone. `text.ts`, `price.ts`, `actors.ts`
 * and `keys.ts` do the like for numbers, prices, actors and shortcuts. `store.ts` holds state
 * outside React, and `useDebounced.ts` delays values that change quickly.
 */
import { browserHistory, navigate, useSearch } from "./history";
import type { Validator } from "./validators";

type UrlQuery = Record<string, string | number | boolean | null | undefined>;

/** Builds a URL, omitting empty query parameters. */
export function buildUrl(path: string, query: UrlQuery = {}) {
  const entries = Object.entries(query).filter(
    ([, value]) => value || value === 0 || value === false,
  );
  const search = new URLSearchParams(entries.map(([name, value]) => [name, String(value)]));
  return entries.length > 0 ? `${path}?${search}` : path;
}

export const categoryPath = (id: string, page = "") =>
  `/categories/${encodeURIComponent(id)}${page && `/${page}`}`;

export const changePath = (change: string) => buildUrl("/history", { change });

/** Thrown during rendering for an invalid query parameter, and shown by `ErrorBoundary`. */
export class InvalidParamError extends Error {
  constructor(
    readonly param: string,
    text: string,
    expected: string,
  ) {
    super(`“${text}” is not ${expected}.`);
  }
}

export function setQueryParams(changes: Record<string, string | undefined>) {
  const { pathname, search } = browserHistory.location;
  const current = Object.fromEntries(new URLSearchParams(search));
  navigate(buildUrl(pathname, { ...current, ...changes }), { replace: true });
}

/** Reads and validates page state kept in the URL, so that links and reloads preserve it. */
export function useQueryParams<Params extends Record<string, string>>(
  validators: Partial<Record<keyof Params, Validator>> = {},
) {
  const given = [...new URLSearchParams(useSearch())].filter(([, text]) => text);
  for (const [name, text] of given) {
    const expected = Object.hasOwn(validators, name) && validators[name]?.(text);
    if (expected) throw new InvalidParamError(name, text, expected);
  }
  const params = Object.fromEntries(given) as Partial<Params>;
  return [params, setQueryParams as (changes: Partial<Params>) => void] as const;
}

/** Keeps the text of a page's search box in the URL. */
export function useSearchText() {
  const [{ find = "" }] = useQueryParams<{ find: string }>();
  return [find, (text: string) => setQueryParams({ find: text })] as const;
}
