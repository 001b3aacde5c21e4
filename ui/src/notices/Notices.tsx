/**
 * Notices, each of which tells of something that needs a person now.
 *
 * The server words them, and drops each when its cause is gone. `Notices` lists them on the first
 * page, each with the link from `cure.ts`, and `NoticeCount` counts them in the sidebar.
 */
import { useMutation } from "@tanstack/react-query";
import { TriangleAlert, X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, call } from "../api/client";
import { explain } from "../api/explain";
import { refresh } from "../api/queryClient";
import type { Notice } from "../api/types";
import { UndoChange } from "../arrange/UndoChange";
import { IconButton } from "../kit/Button";
import { warn } from "../kit/Toasts";
import { pluralize } from "../lib/text";
import { formatDateTime } from "../lib/time";
import { useSession } from "../session/session";
import { cureOf } from "./cure";
import { useNotices } from "./queries";
import "./notices.css";

const FIRST_NOTICES = 5;

export function Notices() {
  const notices = useNotices();
  const [isExpanded, setExpanded] = useState(false);
  if (notices.length === 0) return null;
  const shown = isExpanded ? notices : notices.slice(0, FIRST_NOTICES);
  return (
    <section className="panel notices" aria-label="Notices">
      <h2 className="row">
        <TriangleAlert />
        {pluralize(notices.length, "notice")}
      </h2>
      <ul>
        {shown.map((notice) => (
          <NoticeRow key={notice.id} notice={notice} />
        ))}
      </ul>
      {notices.length > shown.length && (
        <button className="link" onClick={() => setExpanded(true)}>
          Show all
        </button>
      )}
    </section>
  );
}

function NoticeRow({ notice }: { notice: Notice }) {
  const { id, text, since, change, category } = notice;
  const { canEdit } = useSession();
  const [label, href] = cureOf(notice);
  const dismissal = useMutation({
    mutationFn: () => call(api.DELETE("/v1/notices/{id}", { params: { path: { id } } })),
    onError: (error) => warn(explain(error)),
    onSettled: () => refresh("notices"),
  });
  return (
    <li>
      <p className="grow">
        {text} <small>Since {formatDateTime(since)}</small>
      </p>
      {change && (
        <UndoChange
          change={change}
          source={category ? "rule" : "catalog"}
          label="Undo…"
          tone="plain"
        />
      )}
      <Link className="button plain" href={href}>
        {label}
      </Link>
      {canEdit && (
        <IconButton
          icon={X}
          label="Dismiss this notice"
          disabled={dismissal.isPending}
          onClick={() => dismissal.mutate()}
        />
      )}
    </li>
  );
}
