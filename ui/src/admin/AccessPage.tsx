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
          Record of changes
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
