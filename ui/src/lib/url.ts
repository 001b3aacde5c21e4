import { navigate, useSearch } from "wouter/use-browser-location";
import type { Validator } from "./validators";

type UrlQuery = Record<string, string | number | boolean | null | undefined>;

/** A path with those values of a query that are set. */
export function buildUrl(path: string, query: UrlQuery = {}) {
  const entries = Object.entries(query).filter(([, value]) => value || value === 0);
  const search = new URLSearchParams(entries.map(([name, value]) => [name, String(value)]));
  return entries.length > 0 ? `${path}?${search}` : path;
}

export const categoryPath = (id: string, page = "") =>
  `/categories/${encodeURIComponent(id)}${page && `/${page}`}`;

/** Thrown while a page is drawn, for the boundary around it to explain. */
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
  const current = Object.fromEntries(new URLSearchParams(location.search));
  navigate(buildUrl(location.pathname, { ...current, ...changes }), { replace: true });
}

/** A page's choices. They live in its address alone, so a link or a reload shows the same thing. */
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

/** The text of a page's search box. */
export function useSearchText() {
  const [{ find = "" }] = useQueryParams<{ find: string }>();
  return [find, (text: string) => setQueryParams({ find: text })] as const;
}
