import { Anchor, Code, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { EVERY_STORE } from "../../lib/kernel/access/roles.ts";
import { Panel } from "../parts/layout.tsx";
import { Name } from "../parts/values.tsx";
import { useSession } from "../session/session.ts";

export function FirstRun(): ReactNode {
  const { grants } = useSession().caller;
  const named = [...new Set(grants.map(({ store }) => store))];
  const seesAll = named.includes(EVERY_STORE);
  const store = seesAll ? "acme" : named[0];
  return (
    <Panel title={seesAll ? "There is no store yet" : "None of your stores exists yet"}>
      {!seesAll && (
        <Text>
          You have a role in <Name>{named.join(", ")}</Name>. Other stores are not shown to you.
        </Text>
      )}
      <Text>The first save creates a store. Try it with a token that has the role “write” or “owner”:</Text>
      <Code block className="name" style={{ whiteSpace: "pre-wrap" }}>
        {`echo Hello | forgetgate save ${store} notes/1 - --url ${location.origin} --token TOKEN`}
      </Code>
      <Text>
        Where <Code>forgetgate serve</Code> was started, leave out <Code>--url</Code> and <Code>--token</Code>. To save
        from an application, follow <Code>docs/tutorial.md</Code> in the package, or{" "}
        <Anchor href="/openapi.json" underline="always">
          the API’s description
        </Anchor>
        .
      </Text>
      <Text role="status" c="dimmed">
        Waiting for the first save. The store will appear here by itself.
      </Text>
    </Panel>
  );
}
