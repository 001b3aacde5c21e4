import { CircleCheck, Undo2 } from "lucide-react";
import { Link } from "wouter";
import { enqueue, undoChange } from "../api/writes";
import { Button } from "../kit/Button";
import { FormDialog } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { Empty } from "../kit/states";
import { useDialog } from "../kit/useDialog";
import { categoryPath } from "../lib/url";
import { pluralize, formatNumber } from "../lib/text";
import type { ImportReport } from "./Report";

export function Result({ report, onLeave }: { report: ImportReport; onLeave: () => void }) {
  const { id, added, updated, placed, moved, categories, complete, absent } = report;
  const [dialog, open] = useDialog();
  const only = categories.count === 1 ? categories.items[0] : undefined;

  async function undo(change: string) {
    await enqueue(() => undoChange(change));
    announce("The import is undone");
    onLeave();
  }
  const askToUndo = (change: string) =>
    open((close) => (
      <FormDialog
        title="Undo the import?"
        action="Undo"
        onSubmit={() => undo(change)}
        onClose={close}
      >
        <p>
          Categories get their order and members back, and products the details that nobody has
          changed since. New products stay in the catalog.
        </p>
      </FormDialog>
    ));

  const actions = (
    <div className="row">
      {id && (
        <Button icon={Undo2} onClick={() => askToUndo(id)}>
          Undo…
        </Button>
      )}
      <Button onClick={onLeave}>Import another</Button>
      <Link className="button primary" href={only ? categoryPath(only.id) : "/"}>
        Open {only?.name ?? "the categories"}
      </Link>
    </div>
  );
  return (
    <div role="alert">
      <Empty icon={CircleCheck} title="Imported" action={actions}>
        {pluralize(added.count, "new product")}, {formatNumber(updated.count)} updated,{" "}
        {formatNumber(placed.count)} placed and {formatNumber(moved.count)} moved.
        {complete && absent.count > 0 && ` ${pluralize(absent.count, "product")} unpublished.`}
      </Empty>
      {dialog}
    </div>
  );
}
