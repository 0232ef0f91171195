import { Alert, Button, Group, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { MAX_DECISIONS } from "../../lib/app/api/definition/limits.ts";
import type { OutputOf } from "../../lib/app/api/registry.ts";
import { sum } from "../../lib/kernel/common/collections.ts";
import { isCode } from "../../lib/kernel/errors/errors.ts";
import { useCall } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { ActionButton, ActionDialog, DESTRUCTIVE } from "../parts/action-dialog.tsx";
import { DataTable } from "../parts/data-table.tsx";
import { count, figure, shortId } from "../parts/format.ts";
import { Loaded } from "../parts/states.tsx";
import { Name } from "../parts/values.tsx";
import { itemsIn } from "../preview/counts.ts";
import { useStore } from "../session/session.ts";
import type { Entry } from "./particulars.tsx";
import { StreamNames } from "./stream-names.tsx";

export type Decided = OutputOf<"approveMany">;
type Review = OutputOf<"reviewMany">["items"][number];

interface BulkProps {
  readonly chosen: Entry[];
  readonly onDone: (decided: Decided) => void;
}

export function itemsOf({ request: { preview } }: Pick<Entry, "request">): number {
  return preview ? itemsIn(preview.counts) : 0;
}

function Effects({ chosen, reviews }: { chosen: Entry[]; reviews: Review[] }): ReactNode {
  const entries = new Map(chosen.map((entry) => [entry.request.id, entry]));
  const changed = reviews.filter(
    ({ request }) => request.preview?.effect !== entries.get(request.id)?.request.preview?.effect,
  );
  const names = [...new Set(reviews.flatMap(({ streams }) => streams.names))];
  const unnamed = sum(reviews, ({ streams }) => streams.count - streams.names.length);
  const ticketOf = ({ request }: Review): ReactNode => {
    const ticket = entries.get(request.id)?.ticket;
    return ticket && <Name>{ticket}</Name>;
  };
  return (
    <>
      {changed.length > 0 && (
        <Alert color="yellow" title={`The effect of ${count(changed.length, "request")} has changed`}>
          The figures below are the new ones, and have not been approved.
        </Alert>
      )}
      <DataTable
        label="Selected requests"
        rows={reviews}
        height={240}
        empty="None is selected."
        columns={[
          { title: "Request", cell: ({ request }) => shortId(request.id) },
          { title: "Ticket", cell: ticketOf },
          { title: "To erase", right: true, cell: (review) => figure(itemsOf(review)) },
          { title: "On hold", right: true, cell: ({ request }) => figure(request.preview?.counts.held ?? 0) },
        ]}
      />
      <StreamNames names={names} total={names.length + unnamed} />
    </>
  );
}

/** It approves the effects that it fetched on opening. They never change while an approver reads them. */
function ApprovalDialog({ chosen, onDone, onClose }: BulkProps & { onClose: () => void }): ReactNode {
  const store = useStore();
  const [opening] = useState(() => crypto.randomUUID());
  const requests = chosen.map(({ request }) => request.id);
  const reviews = useCall("reviewMany", { store, requests }, { staleTime: "static" }, opening);
  const approvals = (reviews.data?.items ?? []).flatMap(({ request: { id, preview } }) =>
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
      <Loaded query={reviews}>{({ items }) => <Effects chosen={chosen} reviews={items} />}</Loaded>
    </ActionDialog>
  );
}

/** `chosen` are the entries as they were when ticked. Those whose effect has changed stay chosen, and are shown again. */
export function BulkDecision(props: BulkProps & { onChoose: (entries: Entry[]) => void }): ReactNode {
  const { chosen, onDone, onChoose } = props;
  const store = useStore();
  const [opener, setOpener] = useState<HTMLElement>();
  const [round, setRound] = useState(0);
  const requests = count(chosen.length, "request");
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
      </Text>
      <Group gap="xs">
        <ActionButton
          label="Reject"
          title={`Reject ${requests}?`}
          confirm={`Reject ${requests}`}
          run={() => call("rejectMany", { store, requests: chosen.map(({ request }) => request.id) })}
          onDone={finish}
        >
          <Text>The data stays, and the register records that you rejected them.</Text>
        </ActionButton>
        <Button {...DESTRUCTIVE} onClick={(event) => setOpener(event.currentTarget)}>
          Approve and erase…
        </Button>
        {opener && <ApprovalDialog key={round} chosen={chosen} onDone={finish} onClose={close} />}
      </Group>
    </Group>
  );
}
