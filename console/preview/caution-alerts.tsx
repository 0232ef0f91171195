import { Alert, Group } from "@mantine/core";
import type { ReactNode } from "react";
import { type Cautions, redactsInWords } from "../../lib/features/preview/cautions.ts";
import { notFoundInWords } from "../../lib/forget/requests/outcome-words.ts";
import { RequestLink } from "../requests/status.tsx";

/** The warnings that one approval and a bulk approval share. */
export function CautionAlerts({ store, cautions }: { store: string; cautions: Cautions }): ReactNode {
  const { redacts, unanswered, notFound, onlyInBackups } = cautions;
  return (
    <>
      {redacts > 0 && (
        <Alert color="yellow" title={`This redacts ${redactsInWords(cautions)}`}>
          Each loses its text and all its people, other signers included. Trails and certificates stay.
        </Alert>
      )}
      {unanswered.length > 0 && (
        <Alert color="yellow" title="Someone whom this erases is waiting for a copy of their data">
          <Group gap="xs">
            Answer this first, or there will be nothing left to export:
            {unanswered.map((id) => (
              <RequestLink key={id} request={{ store, id }} />
            ))}
          </Group>
        </Alert>
      )}
      {notFound > 0 && (
        <Alert color="yellow" title="Not found">
          {notFoundInWords(notFound)} Check the spelling, or try their user id or another store.
        </Alert>
      )}
      {onlyInBackups && (
        <Alert color="yellow" title="Only the managed backups still have this">
          The store has lost it. Approving removes it from the backups, for good.
        </Alert>
      )}
    </>
  );
}
