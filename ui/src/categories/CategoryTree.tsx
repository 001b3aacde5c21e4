import { ChevronDown, ChevronRight } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { useRoute } from "wouter";
import { SearchBox } from "../kit/fields";
import { ShowMoreList } from "../kit/states";
import { categoryPath } from "../lib/url";
import { formatNumber } from "../lib/text";
import { NavLink } from "../shell/NavLink";
import { toTree, type TreeNode, type CategoryEntry } from "./directory";
import { useCategories } from "./queries";

/** The sidebar's searchable tree of categories. */
export function CategoryTree() {
  const [text, setText] = useState("");
  const entries = useCategories(text).data;
  const nodes = useMemo(
    () => entries && (text.trim() ? entries.map(toLeafNode) : toTree(entries)),
    [entries, text],
  );
  return (
    <nav className="category-links" aria-label="Categories">
      <SearchBox label="Go to a category" value={text} onText={setText} />
      <div>
        {nodes && <TreeList nodes={nodes} />}
        {text && nodes?.length === 0 && <small>No category matches.</small>}
      </div>
    </nav>
  );
}

const toLeafNode = (entry: CategoryEntry): TreeNode => ({
  key: entry.id,
  label: entry.label,
  entry,
  children: [],
});

const hasDescendant = ({ children }: TreeNode, id?: string): boolean =>
  children.some((child) => child.entry?.id === id || hasDescendant(child, id));

function TreeList({ nodes }: { nodes: TreeNode[] }) {
  const parentCount = nodes.filter(({ children }) => children.length > 0).length;
  return (
    <ShowMoreList items={nodes} size={200}>
      {(shown) => (
        <ul>
          {shown.map((node) => (
            <TreeItem key={node.key} node={node} isOnlyParent={parentCount === 1} />
          ))}
        </ul>
      )}
    </ShowMoreList>
  );
}

function TreeItem({ node, isOnlyParent }: { node: TreeNode; isOnlyParent: boolean }) {
  const { label, entry, children } = node;
  const current = useRoute("/categories/:id/:tab?")[1]?.id;
  const [chosen, setOpen] = useState<boolean>();
  const isOnCurrentPath =
    current !== undefined && (entry?.id === current || hasDescendant(node, current));
  const isOpen = chosen ?? (isOnlyParent || isOnCurrentPath);
  const row = useRef<HTMLDivElement>(null);
  const isCurrent = current !== undefined && entry?.id === current;
  useEffect(() => {
    if (isCurrent) row.current?.scrollIntoView({ block: "nearest" });
  }, [isCurrent]);
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <li>
      <div className="tree-item" ref={row}>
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
      {isOpen && children.length > 0 && <TreeList nodes={children} />}
    </li>
  );
}
