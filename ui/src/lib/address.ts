import { navigate, useSearch } from "wouter/use-browser-location";
import type { Check } from "./checks";

type Query = Record<string, string | number | boolean | null | undefined>;

/** A path with those values of a query that are set. */
export function address(path: string, query: Query = {}) {
  const set = Object.entries(query).filter(([, value]) => value || value === 0);
  const search = new URLSearchParams(set.map(([name, value]) => [name, String(value)]));
  return set.length > 0 ? `${path}?${search}` : path;
}

export const categoryPath = (id: string, page = "") =>
  `/categories/${encodeURIComponent(id)}${page && `/${page}`}`;

/** Thrown while a page is drawn, for the boundary around it to explain. */
export class BadLink extends Error {
  constructor(
    readonly choice: string,
    text: string,
    expected: string,
  ) {
    super(`“${text}” is not ${expected}.`);
  }
}

export function choose(changes: Record<string, string | undefined>) {
  const current = Object.fromEntries(new URLSearchParams(location.search));
  navigate(address(location.pathname, { ...current, ...changes }), { replace: true });
}

/** A page's choices. They live in its address alone, so a link or a reload shows the same thing. */
export function useChoices<Choices extends Record<string, string>>(
  checks: Partial<Record<keyof Choices, Check>> = {},
) {
  const given = [...new URLSearchParams(useSearch())].filter(([, text]) => text);
  for (const [name, text] of given) {
    const expected = Object.hasOwn(checks, name) && checks[name]?.(text);
    if (expected) throw new BadLink(name, text, expected);
  }
  const choices = Object.fromEntries(given) as Partial<Choices>;
  return [choices, choose as (changes: Partial<Choices>) => void] as const;
}

/** The text of a page's search box. */
export function useSearchText() {
  const [{ find = "" }] = useChoices<{ find: string }>();
  return [find, (text: string) => choose({ find: text })] as const;
}
