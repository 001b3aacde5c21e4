import { Hourglass, ListOrdered, PencilRuler, Trash2 } from "lucide-react";
import { Arranger } from "../arrange/Arranger";
import { Button, IconButton } from "../kit/Button";
import { QueryLoader } from "../kit/states";
import { pluralize } from "../lib/text";
import { useSession } from "../session/session";
import { SentBack, SubmitDialog } from "./approval";
import { DeleteCampaignDialog, StepsDialog, usePlanDialog } from "./dialogs";
import { isProposalOf } from "./proposals";
import { usePlans } from "./queries";
import { CampaignLink } from "./status";

/** A category as a contributor arranges it: with the usual tools, whose edits go to a draft. */
export function Proposing({ category }: { category: string }) {
  const { id: user } = useSession();
  const plans = usePlans(category);
  const own = plans.data?.filter(isProposalOf(user, category)) ?? [];
  const draft = own.find(({ status }) => status === "draft");
  const [dialog, opens] = usePlanDialog(draft);
  return (
    <QueryLoader query={plans}>
      {() => (
        <>
          {own
            .filter(({ status }) => status === "submitted")
            .map((plan) => (
              <p key={plan.id} className="banner">
                <Hourglass />
                <span className="grow">
                  <CampaignLink plan={plan} /> is waiting for approval, and is not in the order
                  below.
                </span>
              </p>
            ))}
          {draft && <SentBack plan={draft} />}
          <p className="banner accent draft-banner">
            <PencilRuler />
            <span className="grow">
              {draft ? "This is your draft." : "What you change here makes a draft."} Shoppers see
              it once a merchandiser approves it.
            </span>
            {draft && (
              <>
                <Button tone="quiet" icon={ListOrdered} onClick={opens(StepsDialog)}>
                  {pluralize(draft.ops.length, "step")}
                </Button>
                <IconButton
                  icon={Trash2}
                  label="Delete the draft"
                  onClick={opens(DeleteCampaignDialog)}
                />
                <Button tone="primary" onClick={opens(SubmitDialog)}>
                  Send for approval
                </Button>
              </>
            )}
          </p>
          <Arranger source={{ category, plan: draft?.id, isProposing: true }} />
          {dialog}
        </>
      )}
    </QueryLoader>
  );
}
