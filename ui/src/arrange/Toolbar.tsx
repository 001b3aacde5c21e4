import { LayoutGrid, ListFilter, Rows3 } from "lucide-react";
import type { KeyboardEvent } from "react";
import { Button, IconButton } from "../kit/Button";
import { SearchBox } from "../kit/fields";
import { Menu, type Command } from "../kit/Menu";
import { Segmented } from "../kit/Segmented";
import { pluralize } from "../lib/text";
import { MarketSelect } from "../markets/MarketSelect";
import { filterKeyOf } from "../shelf/source";
import type { Shelf } from "../shelf/useShelf";
import type { EditCommands } from "./commands";
import type { Editor } from "./useEditor";
import { ORDERS, type View } from "./useView";

interface Props {
  view: View;
  shelf: Shelf;
  editor: Editor;
  edits: EditCommands | null;
  more: Command[];
  searchId: string;
  /** Moves the focus from the search box to the first match. */
  onFound: () => void;
}

export function Toolbar({ view, shelf, editor, edits, more, searchId, onFound }: Props) {
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    onFound();
  }

  return (
    <div className="toolbar arrange-tools">
      <SearchBox
        id={searchId}
        label="Find a name or SKU"
        value={view.text}
        onText={view.setText}
        onKeyDown={onKeyDown}
      />
      <Button
        icon={ListFilter}
        aria-label="Filter"
        aria-expanded={view.isFiltering}
        onClick={() => view.setFiltering(!view.isFiltering)}
      >
        <span>Filter</span>
      </Button>
      <Segmented label="Order" options={ORDERS} value={view.order} onChange={view.setOrder} />
      {view.takesMarket && <MarketSelect value={view.filter.market} onChange={view.setMarket} />}
      <Segmented
        label="Layout"
        options={{ grid: "Grid", list: "List" }}
        icons={{ grid: LayoutGrid, list: Rows3 }}
        value={view.layout}
        onChange={view.setLayout}
      />
      <small className="grow clip" aria-live="polite">
        {view.isSuspended && "The search and the filter apply only to Arranged"}
        {filterKeyOf(shelf.source) &&
          !shelf.query.isPlaceholderData &&
          pluralize(shelf.total, "match", "matches")}
      </small>
      {edits && (
        <div className="row">
          {" "}
          <span data-repeats>
            <IconButton
              icon={edits.undo.icon}
              label="Undo"
              disabled={!editor.canUndo}
              onClick={editor.undo}
            />
            <IconButton
              icon={edits.redo.icon}
              label="Redo"
              disabled={!editor.canRedo}
              onClick={editor.redo}
            />
          </span>
          <Button icon={edits.add.icon} aria-label={edits.add.label} onClick={edits.add.run}>
            Add
          </Button>
        </div>
      )}
      <Menu
        label="More for this order"
        commands={edits ? [edits.matching, edits.sort, edits.paste, edits.copy, ...more] : more}
      />
    </div>
  );
}
