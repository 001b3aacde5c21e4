import { listSome } from "../lib/text";

const MAX_NAMED = 5;

interface Props {
  chosen: { id: string; name: string }[];
  /** What the search shows. */
  listed?: { id: string }[];
}

/** Names the ticked items that a search has taken out of sight, since they still count. */
export function AlsoChosen({ chosen, listed }: Props) {
  const shown = new Set(listed?.map(({ id }) => id));
  const names = chosen.filter(({ id }) => !shown.has(id)).map(({ name }) => name);
  if (!listed || names.length === 0) return null;
  return <p className="muted">Also chosen: {listSome(names, MAX_NAMED)}.</p>;
}
