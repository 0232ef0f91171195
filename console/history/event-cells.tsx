import { ActionIcon, Badge, Stack, Text } from "@mantine/core";
import { ListFilter } from "lucide-react";
import type { ReactNode } from "react";
import { EVENT_LABELS, type EventKind } from "../../lib/features/history/vocabulary.ts";
import { eventInWords } from "../../lib/features/history/words.ts";
import { conflict } from "../../lib/kernel/errors/errors.ts";
import type { ItemOf } from "../api/queries.ts";
import { call } from "../api/transport.ts";
import { IN_ROW } from "../parts/action-dialog.tsx";
import { momentInWords } from "../parts/dates.ts";
import { DownloadButton } from "../parts/download-button.tsx";
import { Principal } from "../parts/principal.tsx";
import { Name } from "../parts/values.tsx";
import { RequestLink } from "../requests/status.tsx";
import { useStore } from "../session/session.ts";

type StoreEvent = ItemOf<"listEvents">;

const COLORS: Partial<Record<EventKind, string>> = {
  forget: "red",
  sweep: "red",
  deletion: "red",
  import: "blue",
  restore: "blue",
  backup: "green",
  hold: "yellow",
  retention: "yellow",
};

export function Happened({ event }: { event: StoreEvent }): ReactNode {
  const { kind, generation, generationBefore } = event;
  return (
    <Stack gap={2} align="start">
      <Badge color={COLORS[kind] ?? "gray"}>{EVENT_LABELS[kind]}</Badge>
      <span>
        <Name>{eventInWords(event, momentInWords)}</Name>
        {generation !== generationBefore && ` Generation ${generation} began.`}
      </span>
    </Stack>
  );
}

export function Actors({ event, onChoose }: { event: StoreEvent; onChoose: (by: string) => void }): ReactNode {
  const { kind, by, approvedBy } = event;
  if (!by) return kind !== "created" && kind !== "abandoned" && <Text c="dimmed">Not recorded</Text>;
  const actor = (id: string, role: string): ReactNode => (
    <>
      <Principal id={id} />{" "}
      <ActionIcon
        variant="subtle"
        size="sm"
        style={{ verticalAlign: "middle" }}
        aria-label={`Only events of this ${role}`}
        onClick={() => onChoose(id)}
      >
        <ListFilter size={13} />
      </ActionIcon>
    </>
  );
  return (
    <div>
      <div>{actor(by, "actor")}</div>
      {approvedBy && approvedBy !== by && <div>Approved by {actor(approvedBy, "approver")}</div>}
    </div>
  );
}

async function receiptOf(store: string, request: string, pass: number): Promise<string> {
  const jws = (await call("getReceipts", { store, request })).receipts[pass - 1];
  if (!jws) throw conflict("wrong_status", `Request ${request} has no receipt for pass ${pass} yet.`);
  return jws;
}

export function Proof({ event: { request, ticket, pass, hasReceipt } }: { event: StoreEvent }): ReactNode {
  const store = useStore();
  if (!request) return null;
  const { id } = request;
  return (
    <Stack gap={2} align="start">
      <RequestLink request={{ store, id }} />
      {ticket && <Name>{ticket}</Name>}
      {hasReceipt === false && <Text c="dimmed">No receipt yet: old copies may remain</Text>}
      {hasReceipt && pass && (
        <DownloadButton {...IN_ROW} file={`${id}-${pass}.jws`} content={() => receiptOf(store, id, pass)}>
          Receipt
        </DownloadButton>
      )}
    </Stack>
  );
}
