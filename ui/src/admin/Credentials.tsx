import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Credential } from "../api/types";
import type { PagedList } from "../api/useInfiniteList";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { InfiniteList } from "../kit/states";
import { Table } from "../kit/Table";
import { capitalize } from "../lib/text";
import { formatDateTime } from "../lib/time";
import "./admin.css";

export const PEOPLE_ROLES = {
  merchandiser: "Merchandiser: edits the catalog and the order",
  auditor: "Auditor: reads everything, changes nothing",
  admin: "Admin: also manages access and health",
};

interface Props<T> {
  title: string;
  about: string;
  list: PagedList<T>;
  addLabel: string;
  onAdd: () => void;
  /** An extra column that tells credentials apart, as its heading and a cell renderer. */
  detail: [heading: string, cell: (credential: T) => ReactNode];
  actions: (credential: T) => ReactNode;
}

export function Credentials<T extends Credential>(props: Props<T>) {
  const { title, about, list, addLabel, onAdd, detail, actions } = props;
  return (
    <section className="credentials">
      <div className="row">
        <div className="grow">
          <h2>{title}</h2>
          <p className="muted">{about}</p>
        </div>
        <Button icon={Plus} onClick={onAdd}>
          {addLabel}
        </Button>
      </div>
      <InfiniteList list={list} empty={<p className="callout">None yet.</p>}>
        {(items) => (
          <Table label={title} columns={["Name", "Role", detail[0], "Created", "_Actions"]}>
            {items.map((credential) => (
              <tr key={credential.id}>
                <td>
                  <strong>{credential.name}</strong>
                </td>
                <td>
                  <Badge>{capitalize(credential.role)}</Badge>
                </td>
                <td className="muted">{detail[1](credential)}</td>
                <td className="muted">{formatDateTime(credential.created_at)}</td>
                <td className="number">{actions(credential)}</td>
              </tr>
            ))}
          </Table>
        )}
      </InfiniteList>
    </section>
  );
}
