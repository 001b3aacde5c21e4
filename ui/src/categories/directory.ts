/** All of a shop's categories, with names that are paths read as a tree. */

import type { Category } from "../api/types";

export interface Entry extends Category {
  /** The steps of its name, such as Men, Tops and Jackets. */
  path: string[];
  /** Its own step, with its ID if another category has the same name. */
  leaf: string;
  /** As much of the end of its path as tells it from every other. */
  label: string;
}

export interface Branch {
  key: string;
  label: string;
  /** A step of a path need not be a category itself. */
  entry?: Entry;
  children: Branch[];
}

const JOINT = " › ";
const collator = new Intl.Collator(undefined, { numeric: true });

const fold = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export const joinPath = (steps: string[]) => steps.join(JOINT);

function tally(keys: string[]) {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return (key: string) => counts.get(key) ?? 0;
}

export function toEntries(categories: Category[]): Entry[] {
  // "Hats/Caps" is one name, unless other names start with "Hats" too.
  const firstStep = (name: string) => fold(name.split("/")[0]!.trim());
  const sharing = tally([...new Set(categories.map(({ name }) => name))].map(firstStep));
  const paths = categories.map(({ id, name }) => {
    const separator = name.includes(">") || sharing(firstStep(name)) < 2 ? ">" : "/";
    const steps = name.split(separator).flatMap((step) => step.trim() || []);
    return steps.length > 0 ? steps : [id];
  });
  const endings = (path: string[]) => path.map((_, nth) => joinPath(path.slice(-1 - nth)));
  const ending = tally(paths.flatMap(endings).map(fold));
  const whole = tally(paths.map(joinPath).map(fold));

  const entries = categories.map((category, nth) => {
    const path = paths[nth]!;
    const id = whole(fold(joinPath(path))) > 1 ? ` (${category.id})` : "";
    const own = endings(path).find((text) => ending(fold(text)) === 1) ?? joinPath(path);
    return { ...category, path, leaf: path.at(-1)! + id, label: own + id };
  });
  return entries.sort((a, b) => collator.compare(joinPath(a.path), joinPath(b.path)));
}

export function toTree(entries: Entry[], depth = 0): Branch[] {
  return [...Map.groupBy(entries, ({ path }) => path[depth]!)].flatMap(([step, group]) => {
    const key = joinPath(group[0]!.path.slice(0, depth + 1));
    const here = group.filter(({ path }) => path.length === depth + 1);
    const below = group.filter(({ path }) => path.length > depth + 1);
    const children = toTree(below, depth + 1);
    if (here.length === 0) return { key, label: step, children };
    return here.map((entry, nth) => ({
      key: `${key} ${entry.id}`,
      label: entry.leaf,
      entry,
      children: nth === 0 ? children : [],
    }));
  });
}

/** Those with every word of the text in their name or ID, exact matches first. */
export function search(entries: Entry[], text: string) {
  const target = fold(text.trim());
  if (!target) return entries;
  const words = target.split(/\s+/);
  const isExact = ({ id, name, path }: Entry) =>
    [id, name, path.at(-1)!].some((own) => fold(own) === target);
  return entries
    .filter(({ id, name }) => words.every((word) => fold(`${id} ${name}`).includes(word)))
    .sort((a, b) => Number(isExact(b)) - Number(isExact(a)));
}
