import { useQuery } from "@tanstack/react-query";
import { api, call } from "../api/client";
import type { Category } from "../api/types";
import { toStableJson, type Condition } from "../conditions/condition";
import { FormDialog } from "../kit/Form";
import { QueryLoader } from "../kit/states";
import { formatNumber, pluralize } from "../lib/text";

interface Props {
  category: Category;
  rule: Condition;
  onConfirm: (cancelled: AbortSignal) => Promise<void>;
  onClose: () => void;
}

/** Says how many products a rule for members will take away and bring, and asks before it is saved. */
export function ConfirmMembersDialog({ category: { id, name }, rule, onConfirm, onClose }: Props) {
  const params = { path: { id }, query: { members: toStableJson(rule) } };
  const preview = useQuery({
    queryKey: ["membership", params],
    queryFn: ({ signal }) => call(api.GET("/v1/categories/{id}/membership", { params, signal })),
    // It tests the whole catalog, which is too costly to repeat at every change.
    staleTime: "static",
    gcTime: 0,
  });
  return (
    <FormDialog
      title="Save this rule?"
      action="Save the rule"
      danger={Boolean(preview.data?.leaving)}
      disabled={!preview.data}
      onSubmit={(_, cancelled) => onConfirm(cancelled)}
      onClose={onClose}
    >
      <QueryLoader query={preview}>
        {({ leaving, joining, size }) => (
          <>
            <p role="status">
              <strong>
                {pluralize(leaving, "product")} will leave, and {formatNumber(joining)} will join.
              </strong>{" "}
              {name} will then have {size > 0 ? pluralize(size, "product") : "no products"}.
            </p>
            <p className="muted">
              {leaving > 0 &&
                "Those that leave keep their places, pins, hides and holds, in case they come back. "}
              The rule takes out only products that a rule brought.
            </p>
          </>
        )}
      </QueryLoader>
    </FormDialog>
  );
}
