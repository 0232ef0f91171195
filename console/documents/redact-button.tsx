import { Alert, NativeSelect, Text, Textarea } from "@mantine/core";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { MANUAL_REASONS } from "../../lib/features/evidence/vocabulary.ts";
import { call } from "../api/transport.ts";
import { ActionButton, DESTRUCTIVE } from "../parts/action-dialog.tsx";
import { shortId, words } from "../parts/format.ts";
import { requestPath } from "../requests/status.tsx";
import { useMay, useStore } from "../session/session.ts";
import type { DocumentTrail } from "./standing.tsx";

const REASONS = [
  { value: "", label: "Choose one" },
  ...MANUAL_REASONS.map((value) => ({ value, label: words(value) })),
];

/** The sweep's request does not count while it awaits an approver, since it may never be approved. */
const isAskedFor = ({ pending = [] }: DocumentTrail): boolean =>
  pending.some(({ status, requestedBy }) => status !== "awaiting" || !requestedBy.startsWith("policy:"));

export function RedactButton({ record }: { record: DocumentTrail }): ReactNode {
  const { id, state, redaction, holds } = record;
  const store = useStore();
  const navigate = useNavigate();
  if (!useMay()("redact") || state === "open" || redaction || isAskedFor(record)) return null;
  return (
    <ActionButton
      label="Redact…"
      button={DESTRUCTIVE}
      title={`Redact document ${shortId(id)}?`}
      confirm="Redact for good"
      irreversible={{
        word: "redact",
        warning: "Its text, names, signatures and sealed PDF are erased, with every copy derived from them.",
      }}
      run={({ reason, note }, idempotencyKey) =>
        call(
          "redact",
          { store, records: [id], reason: reason as (typeof MANUAL_REASONS)[number], note },
          { idempotencyKey },
        )
      }
      onDone={(request) => navigate(requestPath(request))}
    >
      <Text>The certificate and the trail stay, and still verify. No second person is asked to approve.</Text>
      {holds?.[0] && (
        <Alert color="yellow">
          A legal hold keeps this document. The redaction waits, and runs by itself once no hold is left.
        </Alert>
      )}
      <NativeSelect name="reason" label="Reason" required data={REASONS} />
      <Textarea name="note" label="Note" description="Optional. It is erased with the document." />
    </ActionButton>
  );
}
