import { Content, Page } from "../kit/Page";
import { People } from "./People";
import { Tokens } from "./Tokens";

export function AccessPage() {
  return (
    <Page title="Access">
      <Content>
        <People />
        <Tokens />
      </Content>
    </Page>
  );
}
