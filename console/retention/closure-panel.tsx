import { Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { recordLines } from "../../lib/client/archive/record-lines.ts";
import { call } from "../api/transport.ts";
import { dateOf, READER_ZONE, timeOf } from "../parts/dates.ts";
import { DownloadButton } from "../parts/download-button.tsx";
import { Panel } from "../parts/layout.tsx";
import { Deadline, When } from "../parts/values.tsx";
import { useMay, useStore } from "../session/session.ts";
import { ArchiveButton } from "./archive-button.tsx";
import { ChangeButton } from "./change-button.tsx";
import type { Settings } from "./periods.ts";

function AtClosure({ deadline }: { deadline: number }): ReactNode {
  return (
    <Text fw={600}>
      From <Deadline at={deadline} />, every finished document and every message loses its text and its people, with all
      that derives from them, unless it is held. Download the archive before then.
    </Text>
  );
}

export function ClosurePanel({ settings: { closedAt, downloadUntil } }: { settings: Settings }): ReactNode {
  const store = useStore();
  const may = useMay();
  const isClosed = closedAt !== undefined && downloadUntil !== undefined;
  return (
    <Panel
      title="Closure and records"
      actions={
        <>
          {may("startArchive") && <ArchiveButton />}
          {may("downloadRecords") && (
            <DownloadButton file={`${store}-records.jsonl`} content={() => recordLines(call, store)}>
              Records as JSON Lines
            </DownloadButton>
          )}
          <ChangeButton
            label={isClosed ? "Change closing date" : "Close the account…"}
            title="Closing date"
            changesOf={({ date }) => ({ closedAt: timeOf(date) })}
            later={({ downloadUntil }) => downloadUntil !== undefined && <AtClosure deadline={downloadUntil} />}
          >
            <TextInput
              name="date"
              type="date"
              label="The account closes on"
              required
              description={`At the start of that day in ${READER_ZONE}. If that has passed, the 30 days start now.`}
              defaultValue={isClosed ? dateOf(closedAt) : ""}
            />
          </ChangeButton>
        </>
      }
    >
      {isClosed ? (
        <Text>
          The moment of closure is <When at={closedAt} />.{" "}
          {downloadUntil > Date.now() ? "The archive can be downloaded until " : "Its 30 days ended on "}
          <Deadline at={downloadUntil} />. From then on, finished documents and messages are redacted. One that is
          finished or recorded after the closure has 30 days of its own.
        </Text>
      ) : (
        <Text>
          The account is open. Thirty days after it closes, every finished document and every message is redacted.
          Certificates and trails stay.
        </Text>
      )}
    </Panel>
  );
}
