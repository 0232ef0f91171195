import { Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { recordLines } from "../../lib/client/archive/record-lines.ts";
import { call } from "../api/transport.ts";
import { timeOf } from "../parts/action-dialog.tsx";
import { DownloadButton } from "../parts/download-button.tsx";
import { Panel } from "../parts/layout.tsx";
import { Day } from "../parts/values.tsx";
import { useMay, useStore } from "../session/session.ts";
import { ArchiveButton } from "./archive-button.tsx";
import { ChangeButton } from "./change-button.tsx";
import type { Settings } from "./periods.ts";

function AtClosure({ deadline }: { deadline: number }): ReactNode {
  return (
    <Text fw={600}>
      From <Day at={deadline} />, every finished document and every message loses its text and its people, with all that
      derives from them, unless it is held. Download the archive before then.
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
            changesOf={({ date }) => ({ closedAt: timeOf(date) ?? null })}
            later={({ downloadUntil }) => downloadUntil !== undefined && <AtClosure deadline={downloadUntil} />}
          >
            <TextInput
              name="date"
              type="date"
              label="The account closes on"
              required={!isClosed}
              description={`A date in the past does not shorten the 30 days.${isClosed ? " Leave it empty to keep the account open." : ""}`}
              defaultValue={isClosed ? new Date(closedAt).toISOString().slice(0, 10) : ""}
            />
          </ChangeButton>
        </>
      }
    >
      {isClosed ? (
        <Text>
          The closing date is <Day at={closedAt} />.{" "}
          {downloadUntil > Date.now() ? "The archive can be downloaded until " : "Its 30 days ended on "}
          <Day at={downloadUntil} />. From then on, finished documents and messages are redacted. One that is finished
          or recorded after the closure has 30 days of its own.
        </Text>
      ) : (
        <Text>
          The account is open. Thirty days after it closes, every finished document is redacted. Certificates and trails
          stay.
        </Text>
      )}
    </Panel>
  );
}
