/**
 * The pages that only admins can open.
 *
 * `AccessPage` lists `People` and API `Tokens`. Both use the table in `Credentials`, and add their
 * own dialogs to create, edit and remove entries. `HealthPage` polls the state of Postgres, Redis
 * and each category, and lets an admin rebuild or renormalize a category.
 */
import { Link } from "wouter";
import { Content, Page } from "../kit/Page";
import { People } from "./People";
import { Tokens } from "./Tokens";

export function AccessPage() {
  return (
    <Page
      title="Access"
      actions={
        <Link className="button quiet" href="/history/access">
          History of access
        </Link>
      }
    >
      <Content>
        <People />
        <Tokens />
      </Content>
    </Page>
  );
}
