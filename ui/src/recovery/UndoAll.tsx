/**
 * The ways to take back more than one step.
 *
 * `UndoAll` undoes every change that matches History's filters, and `RestoreDialog` gives categories the
 * order that they had at a past time. Each previews with a dry run, shown by `ByCategory`, and makes
 * one change, which `announceUndoable` offers to undo. `BringBackRecipe` saves an earlier version of
 * a recipe again.
 */
import { useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { useState } from "react";
import { api, call } from "../api/client";
import { explain } from "../api/explain";
import { enqueue, retry } from "../api/writes";
import type { HistoryQuery } from "../audit/useHistoryFilters";
import { Button } from "../kit/Button";
import { Input, TimeInput } from "../kit/fields";
import { FormDialog, type GetField } from "../kit/Form";
import { Loading } from "../kit/states";
import { useDialog } from "../kit/useDialog";
import { pluralize } from "../lib/text";
import { fromInput } from "../lib/time";
import { useDebounced } from "../lib/useDebounced";
import { useSession } from "../session/session";
import { announceUndoable } from "./announceUndoable";
import { UndoPreview } from "./UndoPreview";

export function UndoAll({ query, disabled }: { query: HistoryQuery; disabled: boolean }) {
  const [dialog, open] = useDialog();
  if (!useSession().canEdit) return null;
  return (
    <>
      <Button
        icon={Undo2}
        disabled={disabled}
        onClick={() => open((close) => <UndoAllDialog query={query} onClose={close} />)}
      >
        Undo all of these…
      </Button>
      {dialog}
    </>
  );
}

/** Starts a filter no earlier than `since`, and drops an end in the future, which is refused. */
function narrow({ from, to, ...rest }: HistoryQuery, since?: string): HistoryQuery {
  const isLater = since && (!from || Date.parse(since) > Date.parse(from));
  return {
    ...rest,
    from: isLater ? since : from,
    to: to && Date.parse(to) <= Date.now() ? to : undefined,
  };
}

/** A category alone is not enough, since its whole history includes its creation. */
const isNarrowEnough = ({ actor, actor_id, q, from, to }: HistoryQuery) =>
  [actor, actor_id, q, from, to].some(Boolean);

function UndoAllDialog({ query, onClose }: { query: HistoryQuery; onClose: () => void }) {
  const [typed, setTyped] = useState("");
  const since = useDebounced(typed, 400);
  const filter = narrow(query, fromInput(since));
  const body = { ...filter, skip_conflicts: true };
  const dryRun = useQuery({
    queryKey: ["undos", body],
    queryFn: () => call(api.POST("/v1/undos", { params: { query: { dry_run: true } }, body })),
    enabled: isNarrowEnough(filter),
    staleTime: "static",
    gcTime: 0,
  });
  const changes = dryRun.data?.changes ?? [];

  // The previewed changes are sent by ID, so that one made since is not undone unseen.
  async function undo(getField: GetField) {
    const body = { changes, reason: getField("reason").trim() || undefined };
    const send = () => retry((header) => call(api.POST("/v1/undos", { params: { header }, body })));
    const receipt = await enqueue(send).catch((error) => {
      void dryRun.refetch();
      throw error;
    });
    announceUndoable(`Undid ${pluralize(receipt.changes.length, "change")}`, receipt.id);
  }

  return (
    <FormDialog
      title="Undo all of these?"
      shape="wide"
      action={changes.length > 0 ? `Undo ${pluralize(changes.length, "change")}` : "Undo"}
      disabled={changes.length === 0 || typed !== since}
      errorContext="undo"
      onSubmit={undo}
      onClose={onClose}
    >
      <div className="pair">
        <TimeInput
          label="Only those since"
          hint="Optional."
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Input
          label="Reason"
          name="reason"
          hint="Optional. It goes into history."
          maxLength={2000}
        />
      </div>
      {!isNarrowEnough(filter) ? (
        <p className="callout">
          This would go back to the very beginning. Give a time here, or first filter History by who
          acted, by product or by date.
        </p>
      ) : dryRun.error ? (
        <p className="callout danger" role="alert">
          {explain(dryRun.error, "undo")}
        </p>
      ) : dryRun.data ? (
        <UndoPreview receipt={dryRun.data} filter={filter} />
      ) : (
        <Loading />
      )}
    </FormDialog>
  );
}
