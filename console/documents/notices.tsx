import { Alert, Anchor, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { NOTES } from "../../lib/features/evidence/verdict-words.ts";
import type { RedactionReason } from "../../lib/features/evidence/vocabulary.ts";
import { shortId } from "../parts/format.ts";
import { Principal } from "../parts/principal.tsx";
import { Digest, When } from "../parts/values.tsx";
import { RequestLink } from "../requests/status.tsx";
import { useMay, useStore } from "../session/session.ts";
import type { DocumentTrail } from "./standing.tsx";

type Pending = NonNullable<DocumentTrail["pending"]>[number];
type Hold = NonNullable<DocumentTrail["holds"]>[number];

const REASONS: Readonly<Record<RedactionReason, string>> = {
  "subject-request": "a person asked for it",
  "sent-in-error": "it was sent in error",
  "legal-obligation": "a legal obligation",
  other: "another reason",
  retention: "its retention period ended",
  closure: "the account was closed",
  demo: "a demo store keeps documents for a day",
  forget: "a Forget reached it, such as the erasure of a signer",
};

const PROGRESS: Partial<Record<Pending["status"], string>> = {
  held: "is held, and goes on by itself once nothing keeps the document",
  awaiting: "needs an approval",
  blocked: "is blocked",
};

const HELD: Readonly<Record<Hold["scope"], string>> = {
  store: "the whole store",
  subject: "a person whom it, or something made from it, is about",
  id: "it, or an item that derives from it",
};

function PendingRequest({ request, status, reason, requestedBy, requestedAt }: Pending): ReactNode {
  return (
    <Text>
      Request <RequestLink request={{ store: useStore(), id: request }} /> {PROGRESS[status] ?? "is under way"}. It was
      made by <Principal id={requestedBy} /> on <When at={requestedAt} />. Reason: {REASONS[reason]}.
    </Text>
  );
}

function KeepingHold({ id, scope, by, at }: Hold): ReactNode {
  const store = useStore();
  const name = <Digest>{shortId(id)}</Digest>;
  return (
    <Text>
      Hold{" "}
      {useMay()("listHolds") ? (
        <Anchor component={Link} to={`/stores/${store}/holds`}>
          {name}
        </Anchor>
      ) : (
        name
      )}{" "}
      is on {HELD[scope]}. It was placed by <Principal id={by} /> on <When at={at} />.
    </Text>
  );
}

/** What has happened to a document's personal part, what is about to, and what stands in the way. */
export function Notices({ redaction, pending = [], holds = [] }: DocumentTrail): ReactNode {
  return (
    <>
      {redaction && (
        <Alert color="yellow" title="This document has been redacted">
          On <When at={redaction.redactedAt} />. Reason: {REASONS[redaction.reason]}. {NOTES.copiesRemain}
        </Alert>
      )}
      {pending.length > 0 && (
        <Alert color="yellow" title="Its redaction is pending. Nothing of it has been erased yet.">
          <Stack gap={4}>
            {pending.map((each) => (
              <PendingRequest key={each.request} {...each} />
            ))}
          </Stack>
        </Alert>
      )}
      {holds.length > 0 && (
        <Alert color="yellow" title="A legal hold keeps this document">
          <Stack gap={4}>
            {holds.map((hold) => (
              <KeepingHold key={hold.id} {...hold} />
            ))}
          </Stack>
        </Alert>
      )}
    </>
  );
}
