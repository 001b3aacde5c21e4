/**
 * The editor for the order of a category's products.
 *
 * `Arranger` combines a shelf (`../shelf`) with view options (`useView`), a selection
 * (`useSelection`) and pointer and keyboard input (`Board`, `useDrag`). `commands.tsx` defines the
 * edits that the toolbar, the selection bar and the shortcuts share. `AwayPanel` has those for the
 * products that are away, and so not on the shelf.
 *
 * An edit is a list of API operations given to `useEditor`. It shows the result at once
 * (`optimistic.ts`), queues the write to a `ChangeWriter` (`liveWriter.ts` for a category,
 * `planWriter.ts` for a campaign), records it in `undoHistory.ts`, and announces what the server
 * did (`describeResult.ts`).
 */
import {
  Info,
  Keyboard,
  ListChecks,
  PackageOpen,
  Search,
  SearchX,
  UserRound,
  X,
} from "lucide-react";
import { useState } from "react";
import { RunningBanner } from "../campaigns/RunningBanner";
import { useCategory } from "../categories/queries";
import { FilterBar } from "../conditions/FilterBar";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import type { Command } from "../kit/Menu";
import { Empty } from "../kit/states";
import { useDialog } from "../kit/useDialog";
import { useWeekSales } from "../leaders/useWeekSales";
import { formatNumber } from "../lib/text";
import { ProductSheet } from "../products/ProductSheet";
import { RulesBar } from "../recipes/RulesBar";
import { useSession } from "../session/session";
import { isDrafting, isInThePast, type Item, type ShelfSource } from "../shelf/source";
import { useShelf } from "../shelf/useShelf";
import { AwayPanel } from "./AwayPanel";
import { Board } from "./Board";
import { editCommands } from "./commands";
import { EditDialog, type DialogRequest } from "./dialogs/EditDialog";
import { ShortcutsDialog } from "./dialogs/ShortcutsDialog";
import { SelectionBar } from "./SelectionBar";
import { StatusBar } from "./StatusBar";
import { Toolbar } from "./Toolbar";
import { useColleagues } from "./useColleagues";
import { useEditor } from "./useEditor";
import { useFind } from "./useFind";
import { useSelection } from "./useSelection";
import { useShortcuts } from "./useShortcuts";
import { useView } from "./useView";
import "./arrange.css";

/** Shows a category's live, past or planned order, with the tools to search and edit it. */
export function Arranger({ source, isReadOnly }: { source: ShelfSource; isReadOnly?: boolean }) {
  const { canEdit } = useSession();
  const isDraft = isDrafting(source);
  const isPast = isInThePast(source);
  const category = useCategory(source.category).data;
  const view = useView(source);
  const shelf = useShelf({ ...source, ...view.filter }, view.layout);
  const selection = useSelection(shelf);
  const editor = useEditor(shelf);
  const colleagues = useColleagues(source.category);
  const [dialog, open] = useDialog();
  const [dialogRequest, setDialogRequest] = useState<DialogRequest & { key: number }>();
  const find = useFind(view, shelf, selection);

  const salesOf = useWeekSales(
    source.category,
    isPast ? [] : shelf.rows.map(({ item }) => item.id),
  );
  const isEditable = (isDraft ? !isReadOnly : canEdit) && !isPast && !view.filter.served;
  const openDialog = (next: DialogRequest) =>
    setDialogRequest((last) => ({ ...next, key: (last?.key ?? 0) + 1 }));
  const edits = isEditable ? editCommands(selection, editor, openDialog, category) : null;

  const showDetails = (item?: Item) =>
    item &&
    open((close) => (
      <ProductSheet
        source={{ ...source, market: view.filter.market }}
        item={item}
        editor={editor}
        onClose={close}
      />
    ));
  const details: Command = {
    label: "Details",
    icon: Info,
    keys: ["i"],
    disabled: selection.items.length !== 1,
    run: () => showDetails(selection.items[0]),
  };
  const commands: Command[] = [
    { label: "Find", icon: Search, keys: ["/"], run: find.focus },
    { label: "Select all", icon: ListChecks, keys: ["Mod+a"], run: selection.selectAll },
    { label: "Clear the selection", icon: X, keys: ["Escape"], run: selection.clear },
    details,
    ...Object.values(edits ?? {}),
  ];
  const help: Command = {
    label: "Keyboard shortcuts",
    icon: Keyboard,
    keys: ["?"],
    run: () => open((close) => <ShortcutsDialog {...{ commands, isEditable }} onClose={close} />),
  };
  useShortcuts([...commands, help]);

  function decorate({ id }: Item) {
    const colleague = !isPast && colleagues.whoChanged(id);
    const sold = !isPast && salesOf(id);
    return {
      figure: sold && (
        <span title="Sold this week, less returns">
          {formatNumber(Math.abs(Number(sold)))} {Number(sold) < 0 ? "returned" : "sold"}
          <span className="visually-hidden"> this week</span>
        </span>
      ),
      badge: colleague && (
        <Badge tone="accent" icon={UserRound}>
          {colleague}
        </Badge>
      ),
    };
  }

  function selectMatches() {
    selection.selectAll();
    shelf.viewport.element?.focus();
  }
  const hasMatches = shelf.total > 0 && !view.isTyping && !shelf.query.isPlaceholderData;

  const empty = view.filter.where ? (
    <Empty icon={SearchX} title="No product matches">
      Nothing in this category passes the filter{view.filter.q && " and the search"}.
    </Empty>
  ) : view.filter.q ? (
    <Empty icon={SearchX} title="No product matches">
      Nothing in this category has every word of “{view.filter.q}” in its name or SKU.
    </Empty>
  ) : (
    <Empty
      icon={PackageOpen}
      title={view.filter.served ? "Shoppers see nothing here" : "This shelf is empty"}
      action={
        edits && (
          <Button tone="primary" onClick={edits.add.run}>
            Choose from the catalog
          </Button>
        )
      }
    />
  );

  return (
    <>
      {!isPast && (!source.plan || source.isProposing) && (
        <>
          <RunningBanner category={source.category} />
          <RulesBar
            category={source.category}
            onRun={() => editor.perform({ ops: [{ op: "rank" }] })}
          />
          {category && category.away > 0 && (
            <AwayPanel category={category} editor={isEditable && !isDraft ? editor : null} />
          )}
        </>
      )}
      <Toolbar
        {...{ view, shelf, editor, edits }}
        more={[help]}
        searchId={find.id}
        onFound={find.goToMatch}
      />
      {view.isFiltering && (
        <FilterBar
          condition={view.condition}
          onChange={view.setCondition}
          onSelect={hasMatches ? selectMatches : undefined}
          matching={edits ? { ...edits.matching, disabled: view.isTyping } : undefined}
        />
      )}
      <Board {...{ shelf, selection, editor, isEditable, empty, decorate }} onOpen={showDetails} />
      <SelectionBar {...{ selection, edits, details }} />
      {!isPast && (
        <StatusBar editor={isEditable && !isDraft ? editor : null} colleagues={colleagues} />
      )}
      {dialogRequest && (
        <EditDialog
          key={dialogRequest.key}
          Dialog={dialogRequest.Dialog}
          items={dialogRequest.items}
          {...{ shelf, editor }}
          // This dialog may have opened another, which must stay open.
          onClose={() => setDialogRequest((now) => (now === dialogRequest ? undefined : now))}
        />
      )}
      {dialog}
    </>
  );
}
