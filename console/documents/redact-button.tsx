import { type ButtonProps, NativeSelect, Text, Textarea } from "@mantine/core";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { MANUAL_REASONS } from "../../lib/features/evidence/vocabulary.ts";
import { call } from "../api/transport.ts";
import { ActionButton } from "../parts/action-dialog.tsx";
import { shortId, words } from "../parts/format.ts";
import { requestPath } from "../requests/status.tsx";
import { useMay, useStore } from "../session/session.ts";
import type { DocumentRecord } from "./standing.tsx";

const REASONS = [
  { value: "", label: "Choose one" },
  ...MANUAL_REASONS.map((value) => ({ value, label: words(value) })),
];

interface RedactProps {
  readonly record: Pick<DocumentRecord, "id" | "state" | "redaction">;
  readonly button: ButtonProps;
}

export function RedactButton({ record: { id, state, redaction }, button }: RedactProps): ReactNode {
  const store = useStore();
  const navigate = useNavigate();
  if (!useMay()("redact") || state === "open" || redaction) return null;
  return (
    <ActionButton
      label="Redact…"
      button={button}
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
      <NativeSelect name="reason" label="Reason" required data={REASONS} />
      <Textarea name="note" label="Note" description="Optional. It is erased with the document." />
    </ActionButton>
  );
}
