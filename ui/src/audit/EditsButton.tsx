import { History } from "lucide-react";
import { Button } from "../kit/Button";
import { Dialog } from "../kit/Dialog";
import { InfiniteList } from "../kit/states";
import { useDialog } from "../kit/useDialog";
import { ByDay } from "./ByDay";
import { HistoryEdit } from "./HistoryEdit";
import { useEdits } from "./useEdits";
import "./audit.css";

type Subject = { recipe: string } | { plan: string };

/** A button that lists who edited one recipe or one campaign, and how. */
export function EditsButton({ label, of }: { label: string; of: Subject }) {
  const [dialog, open] = useDialog();
  const show = () =>
    open((close) => (
      <Dialog title={label} shape="wide" onClose={close}>
        <Edits of={of} />
      </Dialog>
    ));
  return (
    <>
      <Button icon={History} tone="quiet" onClick={show}>
        {label}
      </Button>
      {dialog}
    </>
  );
}

function Edits({ of }: { of: Subject }) {
  return (
    <InfiniteList list={useEdits(of)} empty={<p className="muted">No edit has been recorded.</p>}>
      {(edits) => (
        <ByDay items={edits} time={({ at }) => at}>
          {(edit) => <HistoryEdit key={edit.number} edit={edit} />}
        </ByDay>
      )}
    </InfiniteList>
  );
}
