import { useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { api, call } from "../api/client";
import { explain } from "../api/explain";
import type { Receipt } from "../api/types";
import { enqueue, undoChange } from "../api/writes";
import { Button } from "../kit/Button";
import { FormDialog } from "../kit/Form";
import { announce } from "../kit/Notices";
import { Loading } from "../kit/states";
import { useDialog } from "../kit/useDialog";
import { count } from "../lib/text";
import { useSession } from "../session/session";

interface Props {
  change: string;
  label?: string;
  tone?: "quiet" | "primary";
}

/** A button that takes back any recorded change, whoever made it and whenever. */
export function UndoChange({ change, label = "Undo", tone = "quiet" }: Props) {
  const [dialog, open] = useDialog();
  if (!useSession().canEdit) return null;
  return (
    <>
      <Button
        icon={Undo2}
        tone={tone}
        onClick={() => open((close) => <UndoDialog change={change} onClose={close} />)}
      >
        {label}
      </Button>
      {dialog}
    </>
  );
}

function reach({ changed, items }: Receipt) {
  const categories = new Set(items.map(({ category }) => category)).size;
  const atLeast = changed > items.length ? "at least " : "";
  const where =
    categories > 1 ? ` in ${atLeast}${count(categories, "category", "categories")}` : "";
  return count(changed, "product") + where;
}

function UndoDialog({ change, onClose }: { change: string; onClose: () => void }) {
  const params = { path: { id: change }, query: { dry_run: true } };
  const trial = useQuery({
    queryKey: ["undo", change],
    queryFn: () => call(api.POST("/v1/changes/{id}/undo", { params, body: {} })),
    staleTime: "static",
    gcTime: 0,
  });
  async function undo() {
    const receipt = await enqueue(() => undoChange(change));
    announce(receipt.changed > 0 ? `Undone, for ${reach(receipt)}` : "Undone");
  }
  return (
    <FormDialog
      title="Undo this change?"
      action="Undo"
      disabled={!trial.data}
      onSubmit={undo}
      onClose={onClose}
    >
      {trial.data ? (
        <p>
          {trial.data.changed > 0 && `This affects ${reach(trial.data)}. `}
          Later changes stay, and the undo goes into history too.
        </p>
      ) : trial.error ? (
        <p className="callout danger" role="alert">
          {explain(trial.error, "undo")}
        </p>
      ) : (
        <Loading />
      )}
    </FormDialog>
  );
}
