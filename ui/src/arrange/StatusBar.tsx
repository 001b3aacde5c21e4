import { MessageSquareText } from "lucide-react";
import { pendingWrites } from "../api/queryClient";
import { useDescribeChange } from "../audit/useDescribeChange";
import { useStore } from "../lib/store";
import { formatDateTime } from "../lib/time";
import type { Colleagues } from "./useColleagues";
import type { Editor } from "./useEditor";

interface Props {
  /** This is null when changes take no reason, which hides the reason input. */
  editor: Editor | null;
  colleagues: Colleagues;
}

export function StatusBar({ editor, colleagues: { latest, isByColleague } }: Props) {
  const isSaving = useStore(pendingWrites) > 0;
  const [last, ...others] = latest;
  const describeChange = useDescribeChange(latest);
  const summary =
    last && `${describeChange(last).join("")}${others.length > 0 ? ", and more" : ""}`;
  return (
    <div className="status-bar">
      {editor && (
        <label className="reason" data-given={editor.reason ? "" : undefined}>
          <MessageSquareText />
          <input
            aria-label="Reason"
            placeholder="Give a reason for your next changes"
            maxLength={2000}
            value={editor.reason}
            onChange={(event) => editor.setReason(event.target.value)}
          />
        </label>
      )}
      <small className="latest clip" data-by-colleague={isByColleague || undefined}>
        {isSaving ? "Saving…" : last && `${summary} · ${formatDateTime(last.at)}`}
      </small>
      <span className="visually-hidden" role="status" aria-label="Colleagues">
        {isByColleague && summary}
      </span>
    </div>
  );
}
