import { Code, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Page, Panel } from "../parts/layout.tsx";

export function NoRole(): ReactNode {
  return (
    <Page title="You have no role yet" about="You are signed in, but a store is shown only to those with a role in it.">
      <Panel title="To get one">
        <Text>
          Ask whoever runs Forgetgate to add your account to a group named <Code>STORE:ROLE</Code>, such as{" "}
          <Code>acme:audit</Code>, or for a sign-in link with such a role. Then sign out, and sign in again.
        </Text>
      </Panel>
    </Page>
  );
}
