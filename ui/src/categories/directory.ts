/** Builds a tree and short labels from category names that are paths. */

import type { Category } from "../api/types";

export interface CategoryEntry extends Category {
  /** The segments of the name, such as Men, Tops and Jackets. */
  path: string[];
  /** The last segment, with the ID if another category has the same name. */
  leaf: string;
  /** The shortest suffix of the path that is unique among categories. */
  label: string;
}

export interface TreeNode {
  key: string;
  label: string;
  /** This is missing when the path segment is not itself a category. */
  entry?: CategoryEntry;
  children: TreeNode[];
}

const PATH_SEPARATOR = " › ";
/** A slash divides a path, except within an abbreviation or a fraction: A/V, AC/DC, 1/2. */
const SLASH = /(?<!(?:^|[\s/])[A-Z\d]{1,2})\/|\/(?![A-Z\d]{1,2}(?:[\s/"]|$))/;
const collator = new Intl.Collator(undefined, { numeric: true });

const normalize = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export const joinPath = (segments: string[]) => segments.join(PATH_SEPARATOR);

function countOccurrences(keys: string[]) {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return (key: string) => counts.get(key) ?? 0;
}

export function toEntries(categories: Category[]): CategoryEntry[] {
  // "Hats/Caps" is one name, unless other names start with "Hats" too.
  const firstSegment = (name: string) => normalize(name.split(SLASH)[0]!.trim());
  const firstSegmentCount = countOccurrences(
    [...new Set(categories.map(({ name }) => name))].map(firstSegment),
  );
  const paths = categories.map(({ id, name }) => {
    const separator = name.includes(">") || firstSegmentCount(firstSegment(name)) < 2 ? ">" : SLASH;
    const segments = name.split(separator).flatMap((segment) => segment.trim() || []);
    return segments.length > 0 ? segments : [id];
  });
  const suffixes = (path: string[]) => path.map((_, nth) => joinPath(path.slice(-1 - nth)));
  const suffixCount = countOccurrences(paths.flatMap(suffixes).map(normalize));
  const pathCount = countOccurrences(paths.map(joinPath).map(normalize));

  const entries = categories.map((category, nth) => {
    const path = paths[nth]!;
    const id = pathCount(normalize(joinPath(path))) > 1 ? ` (${category.id})` : "";
    const own = suffixes(path).find((text) => suffixCount(normalize(text)) === 1) ?? joinPath(path);
    return { ...category, path, leaf: path.at(-1)! + id, label: own + id };
  });
  return entries.sort((a, b) => collator.compare(joinPath(a.path), joinPath(b.path)));
}

export function toTree(entries: CategoryEntry[], depth = 0): TreeNode[] {
  return [...Map.groupBy(entries, ({ path }) => path[depth]!)].flatMap(([segment, group]) => {
    const key = joinPath(group[0]!.path.slice(0, depth + 1));
    const here = group.filter(({ path }) => path.length === depth + 1);
    const below = group.filter(({ path }) => path.length > depth + 1);
    const children = toTree(below, depth + 1);
    if (here.length === 0) return { key, label: segment, children };
    return here.map((entry, nth) => ({
      key: `${key} ${entry.id}`,
      label: entry.leaf,
      entry,
      children: nth === 0 ? children : [],
    }));
  });
}

/** Returns the categories whose name or ID has every word, with exact matches first. */
export function search(entries: CategoryEntry[], text: string) {
  const target = normalize(text.trim());
  if (!target) return entries;
  const words = target.split(/\s+/);
  const isExact = ({ id, name, path }: CategoryEntry) =>
    [id, name, path.at(-1)!].some((own) => normalize(own) === target);
  return entries
    .filter(({ id, name }) => words.every((word) => normalize(`${id} ${name}`).includes(word)))
    .sort((a, b) => Number(isExact(b)) - Number(isExact(a)));
}
