import { KeyRound } from "lucide-react";
import { describeCategories } from "../admin/RightsFields";
import { useCategoryLabels } from "../categories/queries";
import { api, call } from "../api/client";
import type { Schemas } from "../api/types";
import { useInfiniteList } from "../api/useInfiniteList";
import { DownloadCsv } from "../kit/Download";
import { Content } from "../kit/Page";
import { Empty, InfiniteList } from "../kit/states";
import { formatExactTime } from "../lib/time";
import { Actor } from "./Actor";
import { ByDay } from "./ByDay";
import { HistoryFrame } from "./History";

/** The event feed does not cover people and tokens, so this page polls. */
const POLL_MS = 3000;

type AccessChange = Schemas["AccessChange"];

/** Returns the text that goes before and after the name of the affected person or token. */
function describeAccessChange(
  { action, kind, role, previous_role, email, categories, previous_categories }: AccessChange,
  labelOf: (id: string) => string,
): [string, string] {
  const list = (ids: string[] | null) =>
    describeCategories(ids, labelOf, Infinity).replace(/^(All|No) /, (word) => word.toLowerCase());
  switch (action) {
    case "create":
      return [
        kind === "token" ? "created" : "added",
        ` as ${role}${categories ? ` for ${list(categories)}` : ""}${email ? `, with ${email}` : ""}`,
      ];
    case "carry_over":
      return ["began this record with", ` as ${role}`];
    case "set_role":
      return ["changed", ` from ${previous_role} to ${role}`];
    case "set_categories":
      return ["changed", ` from ${list(previous_categories)} to ${list(categories)}`];
    case "set_email":
      return email ? ["set the email of", ` to ${email}`] : ["removed the email of", ""];
    case "set_password":
      return ["set the password of", ""];
    case "bind":
      return ["first used single sign-on as", `, with ${email}`];
    case "remove":
      return [kind === "token" ? "revoked" : "removed", ""];
  }
}

export function AccessHistoryPage() {
  const history = useInfiniteList(
    ["access history"],
    (cursor) =>
      call(api.GET("/v1/history/access", { params: { query: { cursor } } })) as Promise<
        Schemas["Page_AccessChange"]
      >,
    POLL_MS,
  );
  return (
    <HistoryFrame actions={<DownloadCsv path="/v1/history/access" />}>
      <Content>
        <InfiniteList
          list={history}
          empty={<Empty icon={KeyRound} title="Nobody has been added yet" />}
        >
          {(changes) => (
            <ByDay items={changes} time={({ at }) => at}>
              {(change) => <AccessChangeRow key={change.number} change={change} />}
            </ByDay>
          )}
        </InfiniteList>
      </Content>
    </HistoryFrame>
  );
}

function AccessChangeRow({ change }: { change: AccessChange }) {
  const [verb, details] = describeAccessChange(change, useCategoryLabels());
  return (
    <li className="change">
      <time dateTime={change.at}>{formatExactTime(change.at)}</time>
      <p className="grow">
        <Actor of={change} /> {verb}{" "}
        <Actor of={{ actor: change.name, actor_kind: change.kind, actor_id: change.id }} />
        {details}
      </p>
    </li>
  );
}
