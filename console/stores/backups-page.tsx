import { Alert, Badge, Button, Code, Group, Text, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import { useAction, useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { ActionButton, IN_ROW } from "../parts/action-dialog.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { count, figure, size } from "../parts/format.ts";
import { Page, Panel } from "../parts/layout.tsx";
import { Failure, Loaded } from "../parts/states.tsx";
import { When } from "../parts/values.tsx";
import { requestPath } from "../requests/status.tsx";
import { useMay, useStore } from "../session/session.ts";
import { CheckBackupDialog } from "./check-backup.tsx";
import { type Backup, RestoreDialog } from "./restore-dialog.tsx";

function Schedule({ everyHours }: { everyHours: number | null }): ReactNode {
  const store = useStore();
  return (
    <ActionButton
      label="Change schedule"
      title="Backup schedule"
      confirm="Save"
      run={({ hours }) => call("scheduleBackups", { store, everyHours: hours ? Number(hours) : null })}
    >
      <TextInput
        name="hours"
        type="number"
        min={1}
        label="Hours between backups"
        description="Leave it empty to back up on demand only."
        defaultValue={everyHours ?? ""}
      />
    </ActionButton>
  );
}

function Standing({ backup: { condition, generation }, current }: { backup: Backup; current: number }): ReactNode {
  if (condition === "damaged") return <Badge color="red">Damaged</Badge>;
  if (generation !== current) return <Badge color="yellow">Retired</Badge>;
  if (condition === "has-losses") return <Badge color="yellow">Has losses</Badge>;
  return condition === "sound" ? <Badge color="green">Admitted</Badge> : <Badge color="yellow">Partly checked</Badge>;
}

export function BackupsPage(): ReactNode {
  const store = useStore();
  const may = useMay();
  const navigate = useNavigate();
  const [restoring, setRestoring] = useState<Backup>();
  const [checking, setChecking] = useState<Backup>();
  const listed = useCall("listBackups", { store });
  const status = useCall("storeStatus", { store });
  const backUp = useAction(
    () => call("backUp", { store }),
    (request) => navigate(requestPath(request)),
  );
  const everyHours = listed.data?.everyHours;
  const table = (backups: Backup[], current: number): ReactNode => (
    <DataTable
      label="Backups"
      rows={backups}
      empty="This store has no managed backup."
      columns={[
        { title: "Made", width: 180, cell: ({ at }) => <When at={at} /> },
        { title: "Standing", cell: (backup) => <Standing backup={backup} current={current} /> },
        { title: "Generation", right: true, cell: ({ generation }) => generation },
        { title: "Objects", right: true, cell: ({ objects }) => figure(objects) },
        { title: "Size", right: true, cell: ({ bytes }) => size(bytes) },
        may("check") && {
          title: "Actions",
          width: 190,
          right: true,
          cell: (backup) => (
            <Group component="span" display="inline-flex" gap="xs">
              <Button variant="default" {...IN_ROW} onClick={() => setChecking(backup)}>
                Check
              </Button>
              {may("restoreBackup") && (
                <Button variant="default" {...IN_ROW} onClick={() => setRestoring(backup)}>
                  Restore…
                </Button>
              )}
            </Group>
          ),
        },
      ]}
    />
  );
  return (
    <Page
      title="Backups"
      about="A backup from before a Forget is retired. It can be salvaged, but never restored as it is."
      actions={
        may("backUp") && (
          <Button loading={backUp.isPending} onClick={() => backUp.mutate()}>
            Back up now
          </Button>
        )
      }
    >
      <Failure error={backUp.error} />
      {listed.data?.backups.some(({ condition }) => condition === "damaged") && (
        <Alert color="red" title="Part of a backup is missing or changed">
          The next backup takes over all that still reads in it, and takes its place.
        </Alert>
      )}
      <Panel
        flush
        title="Managed backups"
        about={listed.data && (everyHours ? `Made every ${count(everyHours, "hour")}.` : "Made on demand only.")}
        actions={everyHours !== undefined && may("scheduleBackups") && <Schedule everyHours={everyHours} />}
      >
        <Loaded query={listed}>
          {({ backups }) => <Loaded query={status}>{({ generation }) => table(backups, generation)}</Loaded>}
        </Loaded>
      </Panel>
      <Text c="dimmed">
        To restore a bundle that you keep elsewhere, run <Code>forgetgate restore {store} --from DIR</Code>.
      </Text>
      {checking && <CheckBackupDialog backup={checking} onClose={() => setChecking(undefined)} />}
      {restoring && <RestoreDialog backup={restoring} onClose={() => setRestoring(undefined)} />}
    </Page>
  );
}
