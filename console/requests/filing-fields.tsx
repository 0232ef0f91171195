import { Group, NativeSelect, Textarea, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import type { Filing } from "../../lib/features/register/file-request.ts";
import { zoneNamed } from "../../lib/features/register/zones.ts";
import type { Regime } from "../../lib/forget/requests/register-terms.ts";
import type { Fields } from "../parts/action-dialog.tsx";
import { dateOf, timeOf } from "../parts/dates.ts";
import { KeptNote } from "./ticket-patterns.tsx";

const REGIMES: { value: Regime; label: string }[] = [
  { value: "gdpr", label: "GDPR: one month" },
  { value: "ccpa", label: "CCPA: 45 days" },
  { value: "none", label: "None" },
];

/** What the register asks of any request. */
export function FilingFields({ regime }: { regime: Regime }): ReactNode {
  return (
    <>
      <TextInput name="ticket" label="Ticket" description={<KeptNote what="ticket" />} />
      <Textarea name="reason" label="Reason" description="Optional. Kept only until the request ends." rows={3} />
      <Group grow>
        <NativeSelect name="regime" label="Deadline" data={REGIMES} defaultValue={regime} />
        <TextInput name="received" type="date" max={dateOf()} label="Received on, if not today" />
      </Group>
    </>
  );
}

export function filingOf({ reason, ticket, regime, received }: Fields): Filing {
  return { reason, ticket, regime: regime as Regime, receivedAt: timeOf(received), timeZone: zoneNamed() };
}
