import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Credential } from "../api/types";
import type { List } from "../api/useList";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Listed } from "../kit/states";
import { Table } from "../kit/Table";
import { capitalize } from "../lib/text";
import { formatDate } from "../lib/time";
import "./admin.css";

export const PEOPLE_ROLES = {
  merchandiser: "Merchandiser: edits the catalog and the order",
  auditor: "Auditor: reads everything, changes nothing",
  admin: "Admin: also manages access and health",
};

interface Props {
  title: string;
  about: string;
  list: List<Credential>;
  addLabel: string;
  onAdd: () => void;
  actions: (credential: Credential) => ReactNode;
}

export function Credentials({ title, about, list, addLabel, onAdd, actions }: Props) {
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
      <Listed list={list} empty={<p className="callout">None yet.</p>}>
        {(items) => (
          <Table label={title} columns={["Name", "Role", "Created", "_Actions"]}>
            {items.map((credential) => (
              <tr key={credential.id}>
                <td>
                  <strong>{credential.name}</strong>
                </td>
                <td>
                  <Badge>{capitalize(credential.role)}</Badge>
                </td>
                <td className="muted">{formatDate(credential.created_at)}</td>
                <td className="number">{actions(credential)}</td>
              </tr>
            ))}
          </Table>
        )}
      </Listed>
    </section>
  );
}
