import { Alert, Button, Modal, Stack, Text } from "@mantine/core";
import { type ReactNode, useEffect } from "react";
import { useAction } from "../api/queries.ts";
import { Failure, Loading } from "../parts/states.tsx";
import { When } from "../parts/values.tsx";
import { useStore } from "../session/session.ts";
import { CheckReport, checkEveryByte } from "../status/check-report.tsx";
import type { Backup } from "./restore-dialog.tsx";

export function CheckBackupDialog({ backup, onClose }: { backup: Backup; onClose: () => void }): ReactNode {
  const store = useStore();
  // As an action, so that the list of backups takes in what it finds.
  const { data, error, mutate } = useAction(() => checkEveryByte(store, backup.id));
  useEffect(() => mutate(), []);
  return (
    <Modal opened onClose={onClose} title="Check a backup" size={540} padding="lg">
      <Stack>
        <Text>
          Every byte of the backup of <When at={backup.at} /> is read, and compared with its digest.
        </Text>
        <Failure error={error} retry={() => mutate()} />
        {!data && !error && <Loading />}
        {data && data.damaged > 0 && (
          <Alert color="red" title="This backup is damaged">
            Make a new one, which takes its place.
          </Alert>
        )}
        {data && <CheckReport report={data} />}
        <Button variant="default" ml="auto" onClick={onClose}>
          Close
        </Button>
      </Stack>
    </Modal>
  );
}
