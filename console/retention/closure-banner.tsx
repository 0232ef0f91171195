import { Alert, Group, Text } from "@mantine/core";
import { CalendarX } from "lucide-react";
import type { ReactNode } from "react";
import { useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { ActionButton } from "../parts/action-dialog.tsx";
import { Deadline, When } from "../parts/values.tsx";
import { useMay, useStore } from "../session/session.ts";

/** A page that stays open learns of a closure within this time. */
const POLL_MILLISECONDS = 60_000;

function ReopenButton(): ReactNode {
  const store = useStore();
  return (
    <ActionButton
      label="Reopen"
      title="Reopen the account"
      confirm="Reopen the account"
      run={() => call("changeRetention", { store, closedAt: null })}
    >
      <Text>The closure is taken back, and only the periods apply. What has been redacted stays redacted.</Text>
    </ActionButton>
  );
}

/** For every page of a store, and every role. */
export function ClosureBanner(): ReactNode {
  const may = useMay();
  const closure = useCall("accountClosure", { store: useStore() }, { refetchInterval: POLL_MILLISECONDS }).data
    ?.closure;
  if (!closure) return null;
  const { closedAt, downloadUntil } = closure;
  const isOver = downloadUntil <= Date.now();
  return (
    <Alert role="region" aria-label="Account closure" color={isOver ? "red" : "yellow"} icon={<CalendarX />} mb="md">
      <Group justify="space-between" gap="xs">
        <Text flex="1 1 320px">
          <b>
            This account {closedAt > Date.now() ? "closes" : "closed"} on <When at={closedAt} />.
          </b>{" "}
          {isOver ? "Its 30 days ended on " : "Its records can be downloaded until "}
          <Deadline at={downloadUntil} />. From then on, finished documents and messages are redacted.
          {!may("changeRetention") && " An admin can reopen it."}
        </Text>
        {may("changeRetention") && <ReopenButton />}
      </Group>
    </Alert>
  );
}
