import { Alert, Checkbox, List, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { hasCode } from "../../lib/kernel/errors/errors.ts";
import { useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { ActionDialog } from "../parts/action-dialog.tsx";
import { count } from "../parts/format.ts";
import { Failure, Loading } from "../parts/states.tsx";
import { Name, When } from "../parts/values.tsx";
import { IntakeFacts } from "../requests/intake-facts.tsx";
import { IntakeTable } from "../requests/intake-items.tsx";
import { requestPath } from "../requests/status.tsx";
import { useStore } from "../session/session.ts";

export type Backup = OutputOf<"listBackups">["backups"][number];

function GiveUp(props: {
  keys: readonly string[];
  isAgreed: boolean;
  onChange: (isAgreed: boolean) => void;
}): ReactNode {
  const { keys, isAgreed, onChange } = props;
  return (
    <Alert color="red" title={`${count(keys.length, "stored object")} cannot be read`}>
      <Text>Nothing tells what they hold, so it may be something that the backup lacks. No hold covers them.</Text>
      <List size="sm" my="xs" mah={160} className="scrolls" tabIndex={0} aria-label="Unreadable objects">
        {keys.map((key) => (
          <List.Item key={key}>
            <Name>{key}</Name>
          </List.Item>
        ))}
      </List>
      <Checkbox label="Delete them for good" checked={isAgreed} onChange={(event) => onChange(event.target.checked)} />
    </Alert>
  );
}

/** Asks the gate with a dry run first, so that a refusal comes before any decision. */
export function RestoreDialog({ backup, onClose }: { backup: Backup; onClose: () => void }): ReactNode {
  const navigate = useNavigate();
  const [salvage, setSalvage] = useState(false);
  const input = { store: useStore(), backup: backup.id, salvage };
  const dryRun = useCall("restoreBackup", { ...input, dryRun: true }, { staleTime: "static" });
  // The agreement is to the very keys that were shown.
  const [giveUp, setGiveUp] = useState<readonly string[]>([]);
  const unapproved = dryRun.data?.items?.unapproved ?? [];
  const agreed = new Set(giveUp);
  const isAgreed = unapproved.every((key) => agreed.has(key));
  // A dry run reads every byte, which in a large store outlasts a gateway's patience.
  const isUnanswered = hasCode(dryRun.error, "unreachable", "timed_out", "bad_response");
  return (
    <ActionDialog
      title="Restore from a backup"
      confirm={salvage ? "Salvage" : "Restore"}
      disabled={!(dryRun.data || isUnanswered) || !isAgreed}
      run={() => call("restoreBackup", { ...input, giveUp: unapproved })}
      onDone={({ request }) => request && navigate(requestPath(request))}
      onClose={onClose}
    >
      <Text>
        The backup of <When at={backup.at} /> is added to the store. Whatever still reads stays, and damaged data is
        repaired.
      </Text>
      <Failure error={dryRun.error} />
      {isUnanswered && (
        <Text>The dry run gave no answer. You can restore without it: nothing is given up unless you name it.</Text>
      )}
      {dryRun.isPending && <Loading />}
      {dryRun.data?.intake && <IntakeFacts intake={dryRun.data.intake} />}
      {dryRun.data?.items && <IntakeTable items={dryRun.data.items} height={220} />}
      {unapproved.length > 0 && (
        <GiveUp keys={unapproved} isAgreed={isAgreed} onChange={(agrees) => setGiveUp(agrees ? unapproved : [])} />
      )}
      <Checkbox
        label="Salvage it"
        description="Applies every Forget since the backup was made, and takes only what survives them."
        checked={salvage}
        onChange={(event) => setSalvage(event.target.checked)}
      />
    </ActionDialog>
  );
}
