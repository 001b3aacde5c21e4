import { useStore } from "../lib/store";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { pendingQuestion } from "./unsavedWork";

/** Asks the question of `confirmDiscard`. */
export function DiscardDialog() {
  const answer = useStore(pendingQuestion);
  if (!answer) return null;
  return (
    <Dialog title="Discard your changes?" onClose={() => answer(false)}>
      <p>What you have entered is not saved.</p>
      <div className="form-actions">
        <Button tone="danger" onClick={() => answer(true)}>
          Discard
        </Button>
        <Button type="submit" tone="primary" onClick={() => answer(false)}>
          Keep editing
        </Button>
      </div>
    </Dialog>
  );
}
