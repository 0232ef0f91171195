import { Checkbox, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { mayApproveOwn } from "../../lib/kernel/access/roles.ts";
import { call } from "../api/transport.ts";
import { ActionButton, DESTRUCTIVE } from "../parts/action-dialog.tsx";
import { count, figure, size } from "../parts/format.ts";
import { Facts } from "../parts/layout.tsx";
import { countsInWords, itemsIn } from "../preview/counts.ts";
import type { Explanation } from "../preview/groups.ts";
import { useMay, useSession } from "../session/session.ts";
import { EndReasonField, endingOf } from "./end-reason.tsx";
import type { Request } from "./status.tsx";
import { StreamNames } from "./stream-names.tsx";

export function useMayApprove(): (request: Request) => boolean {
  const { caller } = useSession();
  const may = useMay();
  return ({ store, requestedBy }) =>
    may("approve") && (requestedBy !== caller.principal || mayApproveOwn(caller, store));
}

export function useMayCancel(): (request: Request) => boolean {
  const { caller } = useSession();
  const may = useMay();
  return ({ requestedBy }) => may("approve") || (may("cancel") && requestedBy === caller.principal);
}

export function CancelButton({ request }: { request: Request }): ReactNode {
  const { store, id } = request;
  if (!useMayCancel()(request)) return null;
  return (
    <ActionButton
      label="Cancel request"
      title="Cancel this request?"
      confirm="Cancel the request"
      run={(fields) => call("cancel", { store, request: id, ...endingOf(fields) })}
    >
      <Text>It stops here, and nothing more is changed. A new request can be made at any time.</Text>
      <EndReasonField />
    </ActionButton>
  );
}

export function RejectButton({ request: { store, id, kind } }: { request: Request }): ReactNode {
  if (!useMay()("reject")) return null;
  return (
    <ActionButton
      label="Reject"
      title="Reject this request?"
      confirm="Reject the request"
      run={(fields) => call("reject", { store, request: id, ...endingOf(fields) })}
    >
      <Text>
        {kind === "access" ? "It gets no export" : "The data stays"}, and the register records that you rejected the
        request.
      </Text>
      <EndReasonField />
    </ActionButton>
  );
}

function ApproveButton({ request, explanation }: { request: Request; explanation: Explanation }): ReactNode {
  const { store, counts, effect, others, evidence, heldRedacts } = explanation;
  const items = count(itemsIn(counts), "item");
  const heldStreams = explanation.items.filter(({ kind, held }) => kind === "stream" && held).map(({ name }) => name);
  return (
    <ActionButton
      // A dialog that was opened for one effect must not stay open for another.
      key={effect}
      label="Approve and erase…"
      button={DESTRUCTIVE}
      title={
        counts.held > 0 ? `Erase ${items} now, and ${figure(counts.held)} when holds end?` : `Erase ${items} for good?`
      }
      confirm={`Erase ${items}`}
      irreversible={{ word: "erase", warning: "No backup, import or administrator can bring these items back." }}
      run={({ cascade }) =>
        call("approve", { store, request: request.id, effect, scope: cascade ? "cascade" : "exact" })
      }
    >
      <Facts
        facts={{
          Store: store,
          "Erased now": `${countsInWords(counts)} (${size(counts.bytes)})`,
          "Erased when holds end": counts.held > 0 && count(counts.held, "item"),
          Redacted: evidence && evidence.redacts > 0 && count(evidence.redacts, "signing record"),
          "Redacted when holds end": heldRedacts && count(heldRedacts, "signing record"),
          "Also about others": others && others.revisions > 0 && count(others.revisions, "revision"),
        }}
      />
      <StreamNames
        names={[...explanation.removed.streams, ...heldStreams]}
        total={counts.streams + heldStreams.length}
      />
      <Checkbox
        name="cascade"
        label="Also erase whatever is derived from this before it runs"
        description="Otherwise, anything new comes back to you for approval."
      />
    </ActionButton>
  );
}

interface DecisionProps {
  readonly request: Request;
  readonly explanation: Explanation;
  /** Hits that are ticked and not yet added. An approval would leave them, so it has to wait. */
  readonly unaddedHits: number;
}

/** Stays in view under the preview, so that the decision is made beside what it decides. */
export function Decision({ request, explanation, unaddedHits }: DecisionProps): ReactNode {
  const may = useMay();
  const mayApprove = useMayApprove()(request);
  const { counts } = explanation;
  const later = counts.held > 0 ? ` now and ${figure(counts.held)} when holds end` : "";
  const waitsFor = may("approve")
    ? "You made this request, so someone else must approve it."
    : "It waits for an approver.";
  return (
    <Group component="section" aria-label="Decision" className="panel decision" justify="space-between">
      <Stack gap={0} flex="1 1 240px">
        <Text fw={650}>Nothing has been erased {request.results.length > 0 ? "in this pass" : "yet"}</Text>
        <Text c="dimmed">
          {mayApprove ? `Approval erases ${count(itemsIn(counts), "item")}${later}, and cannot be undone.` : waitsFor}
        </Text>
      </Stack>
      <Group gap="xs">
        <CancelButton request={request} />
        <RejectButton request={request} />
        {mayApprove && unaddedHits === 0 && <ApproveButton request={request} explanation={explanation} />}
        {mayApprove && unaddedHits > 0 && (
          <Text fw={600}>Add or untick {count(unaddedHits, "hit")} before you approve.</Text>
        )}
      </Group>
    </Group>
  );
}
