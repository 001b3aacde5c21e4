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
import { useEffect, useEffectEvent, useId, useRef } from "react";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import type { Command } from "../kit/Menu";
import { Empty } from "../kit/states";
import { useDialog } from "../kit/useDialog";
import { useWeekSales } from "../leaders/useWeekSales";
import { formatNumber } from "../lib/text";
import { ProductSheet } from "../products/ProductSheet";
import { useSession } from "../session/session";
import type { Item, Source } from "../shelf/source";
import { useShelf } from "../shelf/useShelf";
import { Board } from "./Board";
import { editCommands } from "./commands";
import { KeysDialog } from "./dialogs/KeysDialog";
import { SelectionBar } from "./SelectionBar";
import { StatusBar } from "./StatusBar";
import { Toolbar } from "./Toolbar";
import { useColleagues } from "./useColleagues";
import { useEditor } from "./useEditor";
import { useSelection } from "./useSelection";
import { useShortcuts } from "./useShortcuts";
import { useView } from "./useView";
import "./arrange.css";

/** An order with all the tools to look through it and change it: live, past or planned. */
export function Arranger({ source }: { source: Source }) {
  const { canEdit } = useSession();
  const view = useView();
  const shelf = useShelf({ ...source, ...view.filter }, view.layout);
  const selection = useSelection(shelf);
  const editor = useEditor(shelf);
  const colleagues = useColleagues(source.category);
  const [dialog, open] = useDialog();
  const searchId = useId();

  const isPast = source.at !== undefined || source.version !== undefined;
  const salesOf = useWeekSales(isPast ? [] : shelf.rows.map(({ item }) => item.id));
  const isEditable = canEdit && !isPast && !view.filter.served;
  const edits = isEditable ? editCommands(shelf, selection, editor, open) : null;

  const showDetails = (item?: Item) =>
    item && open((close) => <ProductSheet source={source} item={item} onClose={close} />);
  const details: Command = {
    label: "Details",
    icon: Info,
    keys: ["i"],
    disabled: selection.items.length !== 1,
    run: () => showDetails(selection.items[0]),
  };
  const find = () => document.getElementById(searchId)?.focus();
  const commands: Command[] = [
    { label: "Find", icon: Search, keys: ["/"], run: find },
    { label: "Select all", icon: ListChecks, keys: ["Mod+a"], run: selection.selectAll },
    { label: "Clear the selection", icon: X, keys: ["Escape"], run: selection.clear },
    details,
    ...Object.values(edits ?? {}),
  ];
  const help: Command = {
    label: "Keyboard shortcuts",
    icon: Keyboard,
    keys: ["?"],
    run: () => open((close) => <KeysDialog {...{ commands, isEditable }} onClose={close} />),
  };
  useShortcuts([...commands, help]);

  // Enter may be pressed before the matches have come.
  const wantsMatch = useRef(false);
  function goToMatch() {
    const isWaiting = view.isTyping || shelf.query.isPlaceholderData;
    wantsMatch.current = isWaiting || (shelf.total > 0 && !shelf.viewport.element);
    if (wantsMatch.current || shelf.total === 0) return;
    selection.select(0);
    shelf.viewport.element?.focus();
  }
  const resumeMatch = useEffectEvent(() => wantsMatch.current && goToMatch());
  useEffect(() => void resumeMatch(), [view.isTyping, shelf.query.data, shelf.viewport.element]);

  function decorate({ id }: Item) {
    const colleague = !isPast && colleagues.whoChanged(id);
    const sold = !isPast && salesOf(id);
    return {
      figure: sold && (
        <span title="Sold this week">
          {formatNumber(sold)} sold<span className="unseen"> this week</span>
        </span>
      ),
      mark: colleague && (
        <Badge tone="accent" icon={UserRound}>
          {colleague}
        </Badge>
      ),
    };
  }

  const empty = view.filter.q ? (
    <Empty icon={SearchX} title="No product matches">
      Nothing in this category has “{view.filter.q}” in its name or SKU.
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
      <Toolbar {...{ view, shelf, editor, edits, searchId }} more={[help]} onFound={goToMatch} />
      <Board {...{ shelf, selection, editor, isEditable, empty, decorate }} onOpen={showDetails} />
      <SelectionBar {...{ selection, edits, details }} />
      {!isPast && (
        <StatusBar editor={isEditable && !source.plan ? editor : null} colleagues={colleagues} />
      )}
      {dialog}
    </>
  );
}
