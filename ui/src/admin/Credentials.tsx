import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Credential } from "../api/types";
import type { PagedList } from "../api/useInfiniteList";
import { useCategoryLabels } from "../categories/queries";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { InfiniteList } from "../kit/states";
import { Table } from "../kit/Table";
import { capitalize } from "../lib/text";
import { formatDateTime } from "../lib/time";
import { describeCategories } from "./RightsFields";
import "./admin.css";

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
  const labelOf = useCategoryLabels();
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
          <Table label={title} columns={["Name", "Role", "In", detail[0], "Created", "_Actions"]}>
            {items.map((credential) => (
              <tr key={credential.id}>
                <td>
                  <strong>{credential.name}</strong>
                </td>
                <td>
                  <Badge>{capitalize(credential.role)}</Badge>
                </td>
                <td className="muted">
                  {credential.role === "feed"
                    ? "The catalog"
                    : describeCategories(credential.categories, labelOf)}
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
