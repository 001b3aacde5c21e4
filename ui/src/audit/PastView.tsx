import { useQuery } from "@tanstack/react-query";
import { Clock, RotateCcw } from "lucide-react";
import { Link } from "wouter";
import { api, call } from "../api/client";
import { Arranger } from "../arrange/Arranger";
import { useIsMissing } from "../categories/queries";
import { Button } from "../kit/Button";
import { TimeInput } from "../kit/fields";
import { useDialog } from "../kit/useDialog";
import { isSystemActor } from "../lib/actors";
import { categoryPath, setQueryParams } from "../lib/url";
import { formatNumber } from "../lib/text";
import { formatExactDateTime, fromInputInclusive, toInput } from "../lib/time";
import { RestoreDialog } from "../recovery/RestoreDialog";
import { useSession } from "../session/session";
import { parseTimeOrVersion } from "../shelf/source";
import { VersionStepper, useMoment } from "./moment";
import { useDescribeChange } from "./useDescribeChange";
import "./audit.css";

interface Props {
  category: string;
  /** A time or a version. */
  point: string;
  /** Whether this is a deleted category's last version, which has no "Back to now" link. */
  isLast?: boolean;
}

/** Shows a category at a past time or version, with controls to step through its history. */
export function PastView({ category, point, isLast }: Props) {
  const source = { category, ...parseTimeOrVersion(point) };
  const moment = useMoment(source);
  const { canEdit } = useSession();
  const isMissing = useIsMissing(category);
  const [dialog, open] = useDialog();
  const at = moment.data?.current && !moment.isPlaceholderData ? moment.time : undefined;
  return (
    <>
      <div className="banner amber past">
        <Clock />
        <div className="row">
          {" "}
          <span aria-hidden>As it was</span>{" "}
          <TimeInput
            label="As it was"
            isLabelHidden
            hasSeconds
            required
            value={toInput(moment.time, "second")}
            onChange={({ target: { value } }) =>
              setQueryParams({ at: fromInputInclusive(value), version: undefined })
            }
          />
        </div>
        <span>
          <VersionStepper
            moment={moment}
            onStep={(version) => setQueryParams({ version, at: undefined })}
          />
        </span>
        <span className="grow" role="status">
          {moment.data && (
            <ChangeSummary category={category} change={moment.data.current?.change} />
          )}
        </span>
        {canEdit && !isMissing && (
          <Button
            icon={RotateCcw}
            disabled={!at}
            onClick={() =>
              at && open((close) => <RestoreDialog {...{ category, at }} onClose={close} />)
            }
          >
            Restore this…
          </Button>
        )}
        {!isLast && (
          <Link className="button plain" href={categoryPath(category)}>
            Back to now
          </Link>
        )}
      </div>
      <Arranger source={source} />
      {dialog}
    </>
  );
}

function ChangeSummary({ category, change }: { category: string; change?: string }) {
  const query = { category, change, limit: 1 };
  const found = useQuery({
    queryKey: ["change", query],
    queryFn: () => call(api.GET("/v1/history/changes", { params: { query } })),
    enabled: change !== undefined,
  }).data?.items[0];
  const describeChange = useDescribeChange(found?.items ?? []);
  if (!change) return "It had not been created yet.";
  if (!found) return null;
  const [first, others] = [found.items[0]!, found.total - 1];
  const more = others > 0 ? `, and ${formatNumber(others)} more` : "";
  const [who, ...rest] = describeChange(first);
  const summary =
    (isSystemActor(first.actor) ? who.replace(/^The /, "the ") : who) + rest.join("") + more;
  return <span title={formatExactDateTime(first.at)}>After {summary}</span>;
}
