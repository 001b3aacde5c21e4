import { navigate, useSearch } from "wouter/use-browser-location";

type Query = Record<string, string | number | boolean | null | undefined>;

/** A path with those values of a query that are set. */
export function address(path: string, query: Query = {}) {
  const set = Object.entries(query).filter(([, value]) => value || value === 0);
  const search = new URLSearchParams(set.map(([name, value]) => [name, String(value)]));
  return set.length > 0 ? `${path}?${search}` : path;
}

export const categoryPath = (id: string, page = "") =>
  `/categories/${encodeURIComponent(id)}${page && `/${page}`}`;

/** A page's choices, kept in its address so that a link or a reload shows the same thing. */
export function useChoices<Choices extends Record<string, string>>() {
  const choices = Object.fromEntries(new URLSearchParams(useSearch())) as Partial<Choices>;
  const choose = (changes: Partial<Choices>) => {
    const current = Object.fromEntries(new URLSearchParams(location.search));
    navigate(address(location.pathname, { ...current, ...changes }), { replace: true });
  };
  return [choices, choose] as const;
}
