import { useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { api, call } from "../api/client";
import { explain } from "../api/explain";
import type { HistoryItem, Receipt } from "../api/types";
import { enqueue, undoChange } from "../api/writes";
import { Button } from "../kit/Button";
import { FormDialog } from "../kit/Form";
import { announce } from "../kit/Toasts";
import { Loading } from "../kit/states";
import { useDialog } from "../kit/useDialog";
import { pluralize } from "../lib/text";
import { useSession } from "../session/session";

type ChangeSource = HistoryItem["source"];

const SIDE_EFFECTS: Partial<Record<ChangeSource, string>> = {
  plan_start: "This ends the campaign.",
  plan_end: "This puts the campaign back in force, with no end.",
  recipe: "The recipe ranks the category again at its next run.",
  rule: "This counts as adding or removing by hand, so the rule leaves these products alone.",
  product_deletion: "The product also returns to the catalog.",
};

interface Props {
  change: string;
  source?: ChangeSource;
  label?: string;
  tone?: "quiet" | "plain" | "primary";
}

/** A button that takes back any recorded change, whoever made it and whenever. */
export function UndoChange({ change, source = "edit", label = "Undo", tone = "quiet" }: Props) {
  const [dialog, open] = useDialog();
  if (!useSession().canEdit) return null;
  return (
    <>
      <Button
        icon={Undo2}
        tone={tone}
        onClick={() => open((close) => <UndoDialog {...{ change, source }} onClose={close} />)}
      >
        {label}
      </Button>
      {dialog}
    </>
  );
}

function describeScope({ changed, items }: Receipt) {
  const categories = new Set(items.map(({ category }) => category)).size;
  const atLeast = changed > items.length ? "at least " : "";
  const where =
    categories > 1 ? ` in ${atLeast}${pluralize(categories, "category", "categories")}` : "";
  return pluralize(changed, "product") + where;
}

function UndoDialog({
  change,
  source,
  onClose,
}: {
  change: string;
  source: ChangeSource;
  onClose: () => void;
}) {
  const params = { path: { id: change }, query: { dry_run: true } };
  const dryRun = useQuery({
    queryKey: ["undo", change],
    queryFn: () => call(api.POST("/v1/changes/{id}/undo", { params, body: {} })),
    staleTime: "static",
    gcTime: 0,
  });
  const isEmpty = source === "catalog" && dryRun.data?.changed === 0 && dryRun.data.products === 0;
  async function undo() {
    const receipt = await enqueue(() => undoChange(change));
    announce(receipt.changed > 0 ? `Undone, for ${describeScope(receipt)}` : "Undone");
  }
  return (
    <FormDialog
      title="Undo this change?"
      action="Undo"
      disabled={!dryRun.data || isEmpty}
      errorContext="undo"
      onSubmit={undo}
      onClose={onClose}
    >
      {isEmpty ? (
        <p>
          There is nothing to take back. New products stay in the catalog, and so does each detail
          that has been changed since.
        </p>
      ) : dryRun.data ? (
        <p>
          {dryRun.data.products > 0 &&
            `This gives ${pluralize(dryRun.data.products, "product")} back the details that nobody has changed since. `}
          {dryRun.data.changed > 0 && `This affects ${describeScope(dryRun.data)}. `}
          {SIDE_EFFECTS[source]} Later changes stay, and the undo goes into history too.
        </p>
      ) : dryRun.error ? (
        <p className="callout danger" role="alert">
          {explain(dryRun.error, "undo")}
        </p>
      ) : (
        <Loading />
      )}
    </FormDialog>
  );
}
