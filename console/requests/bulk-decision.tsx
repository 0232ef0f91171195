import { Button, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { MAX_DECISIONS } from "../../lib/app/api/definition/limits.ts";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { registerMethods } from "../../lib/client/methods/register.ts";
import { isCode } from "../../lib/kernel/errors/errors.ts";
import { call } from "../api/transport.ts";
import { ActionButton, ActionDialog, DESTRUCTIVE } from "../parts/action-dialog.tsx";
import { count } from "../parts/format.ts";
import { Loaded } from "../parts/states.tsx";
import { useMay, useStore } from "../session/session.ts";
import { BulkEffects } from "./bulk-effects.tsx";
import { useMayApprove } from "./decision.tsx";
import { EndReasonField, endingOf } from "./end-reason.tsx";
import type { Entry } from "./particulars.tsx";

export type Decided = OutputOf<"approveMany">;

interface BulkProps {
  readonly chosen: Entry[];
  readonly onDone: (decided: Decided) => void;
}

/** It approves the effects that it fetched on opening. They never change while an approver reads them. */
function ApprovalDialog({ chosen, onDone, onClose }: BulkProps & { onClose: () => void }): ReactNode {
  const store = useStore();
  const [opening] = useState(() => crypto.randomUUID());
  const requests = chosen.map(({ request }) => request.id);
  const reviews = useQuery({
    queryKey: ["reviews", opening],
    queryFn: () => registerMethods(call, store).reviewMany(requests, { cautions: true }),
    staleTime: "static",
  });
  const approvals = (reviews.data ?? []).flatMap(({ request: { id, preview } }) =>
    preview ? { id, effect: preview.effect } : [],
  );
  return (
    <ActionDialog
      title={`Approve ${count(chosen.length, "request")}?`}
      confirm="Approve and erase"
      disabled={!reviews.data}
      irreversible={{ word: "erase", warning: "No backup, import or administrator can bring these items back." }}
      run={() => call("approveMany", { store, approvals })}
      onDone={onDone}
      onClose={onClose}
    >
      <Loaded query={reviews}>{(items) => <BulkEffects chosen={chosen} reviews={items} />}</Loaded>
    </ActionDialog>
  );
}

/** `chosen` are the entries as they were when ticked. Those whose effect has changed stay chosen, and are shown again. */
export function BulkDecision(props: BulkProps & { onChoose: (entries: Entry[]) => void }): ReactNode {
  const { chosen, onDone, onChoose } = props;
  const store = useStore();
  const [opener, setOpener] = useState<HTMLElement>();
  const [round, setRound] = useState(0);
  const may = useMay();
  const mayApprove = useMayApprove();
  const requests = count(chosen.length, "request");
  const ids = chosen.map(({ request }) => request.id);
  const canApprove = chosen.every(({ request }) => request.status === "awaiting" && mayApprove(request));
  const finish = (decided: Decided): void => {
    const isChanged = (item: Decided["items"][number]): boolean =>
      "error" in item && isCode(item.error.code, "effect_changed");
    const changed = new Set(decided.items.filter(isChanged).map(({ id }) => id));
    onDone({ items: decided.items.filter(({ id }) => !changed.has(id)) });
    onChoose(chosen.filter(({ request }) => changed.has(request.id)));
    if (changed.size > 0) setOpener(opener);
    setRound(round + 1);
  };
  const close = (): void => {
    setOpener(undefined);
    opener?.focus();
  };
  return (
    <Group component="section" aria-label="Decision" className="panel decision" justify="space-between">
      <Text fw={650}>
        {requests} selected{chosen.length === MAX_DECISIONS && ", the most for one decision"}
        {may("approveMany") && !canApprove && ". Some are access requests, or your own, so you cannot approve them."}
      </Text>
      <Group gap="xs">
        <ActionButton
          label="Cancel requests"
          title={`Cancel ${requests}?`}
          confirm={`Cancel ${requests}`}
          run={(fields) => call("cancelMany", { store, requests: ids, ...endingOf(fields) })}
          onDone={finish}
        >
          <Text>They stop here, and nothing more is changed.</Text>
          <EndReasonField />
        </ActionButton>
        {may("rejectMany") && (
          <ActionButton
            label="Reject"
            title={`Reject ${requests}?`}
            confirm={`Reject ${requests}`}
            run={(fields) => call("rejectMany", { store, requests: ids, ...endingOf(fields) })}
            onDone={finish}
          >
            <Text>The data stays, and the register records that you rejected them.</Text>
            <EndReasonField />
          </ActionButton>
        )}
        {may("approveMany") && (
          <Button {...DESTRUCTIVE} disabled={!canApprove} onClick={(event) => setOpener(event.currentTarget)}>
            Approve and erase…
          </Button>
        )}
        {opener && <ApprovalDialog key={round} chosen={chosen} onDone={finish} onClose={close} />}
      </Group>
    </Group>
  );
}
