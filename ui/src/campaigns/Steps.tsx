import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { explain } from "../api/explain";
import type { Plan } from "../api/types";
import { enqueue } from "../api/writes";
import { describeOp } from "../arrange/describe";
import { IconButton } from "../kit/Button";

import { removeSteps, type StepRange } from "./save";
import { hasStarted, useMayChange } from "./status";
import { useStepNames } from "./useStepNames";

export function Steps({ plan }: { plan: Plan }) {
  const { id, ops } = plan;
  const isEditable = useMayChange(plan) && !hasStarted(plan) && plan.status !== "submitted";
  const names = useStepNames(ops);
  const removal = useMutation({
    mutationFn: (range: StepRange) => enqueue(() => removeSteps(id, range)),
  });

  if (ops.length === 0) return <p className="muted">Each change that you make becomes a step.</p>;
  return (
    <>
      {removal.error && (
        <p className="callout danger" role="alert">
          {explain(removal.error)}
        </p>
      )}
      <ol className="steps">
        {ops.map((op, index) => (
          <li key={index} className="row listed">
            <span className="grow">{describeOp(op, names)}</span>
            {isEditable && (
              <IconButton
                icon={Trash2}
                label={`Remove step ${index + 1}`}
                disabled={removal.isPending}
                onClick={() => removal.mutate({ ops: [op], index })}
              />
            )}
          </li>
        ))}
      </ol>
    </>
  );
}
