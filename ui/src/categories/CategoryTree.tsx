import { ChevronDown, ChevronRight } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { useRoute } from "wouter";
import { SearchBox } from "../kit/fields";
import { ShowMoreList } from "../kit/states";
import { categoryPath } from "../lib/url";
import { formatNumber } from "../lib/text";
import { NavLink } from "../shell/NavLink";
import { toTree, type Branch, type Entry } from "./directory";
import { useCategories } from "./queries";

/** The sidebar's way to every category. */
export function CategoryTree() {
  const [text, setText] = useState("");
  const entries = useCategories(text).data;
  const branches = useMemo(
    () => entries && (text.trim() ? entries.map(alone) : toTree(entries)),
    [entries, text],
  );
  return (
    <nav className="category-links" aria-label="Categories">
      <SearchBox label="Go to a category" value={text} onText={setText} />
      <div>
        {branches && <Branches branches={branches} />}
        {text && branches?.length === 0 && <small>No category matches.</small>}
      </div>
    </nav>
  );
}

const alone = (entry: Entry): Branch => ({
  key: entry.id,
  label: entry.label,
  entry,
  children: [],
});

const holds = ({ children }: Branch, id?: string): boolean =>
  children.some((child) => child.entry?.id === id || holds(child, id));

function Branches({ branches }: { branches: Branch[] }) {
  const forks = branches.filter(({ children }) => children.length > 0).length;
  return (
    <ShowMoreList items={branches} size={200}>
      {(shown) => (
        <ul>
          {shown.map((branch) => (
            <Twig key={branch.key} branch={branch} isOnlyFork={forks === 1} />
          ))}
        </ul>
      )}
    </ShowMoreList>
  );
}

function Twig({ branch, isOnlyFork }: { branch: Branch; isOnlyFork: boolean }) {
  const { label, entry, children } = branch;
  const current = useRoute("/categories/:id/:tab?")[1]?.id;
  const [chosen, setOpen] = useState<boolean>();
  const isOnWay = current !== undefined && (entry?.id === current || holds(branch, current));
  const isOpen = chosen ?? (isOnlyFork || isOnWay);
  const row = useRef<HTMLDivElement>(null);
  const isCurrent = current !== undefined && entry?.id === current;
  useEffect(() => {
    if (isCurrent) row.current?.scrollIntoView({ block: "nearest" });
  }, [isCurrent]);
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <li>
      <div className="twig" ref={row}>
        {entry && (
          <NavLink href={categoryPath(entry.id)} title={entry.name} nested>
            <span className="grow clip">{label}</span>
            <small className="number">{formatNumber(entry.size)}</small>
          </NavLink>
        )}
        {children.length > 0 && (
          <button
            aria-label={entry && `Categories in ${label}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            {!entry && <span className="grow clip">{label}</span>}
            <Chevron />
          </button>
        )}
      </div>
      {isOpen && children.length > 0 && <Branches branches={children} />}
    </li>
  );
}
