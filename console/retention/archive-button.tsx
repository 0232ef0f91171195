import { Sha256 } from "@aws-crypto/sha256-js";
import { Modal, Stack, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { archiveDownload } from "../../lib/client/archive/download.ts";
import { type ArchiveSummary, contentsInWords, omissionsInWords } from "../../lib/client/archive/summary.ts";
import { retryingCall } from "../api/transport.ts";
import { DataTable } from "../parts/data-table.tsx";
import { DownloadButton } from "../parts/download-button.tsx";
import { words } from "../parts/format.ts";
import { Name } from "../parts/values.tsx";
import { useStore } from "../session/session.ts";

function Report({ summary, onClose }: { summary: ArchiveSummary; onClose: () => void }): ReactNode {
  const omissions = omissionsInWords(summary);
  return (
    <Modal
      opened
      size="lg"
      onClose={onClose}
      title={`The archive is ${omissions.length > 0 ? "incomplete" : "complete"}`}
    >
      <Stack>
        <Text>It has {contentsInWords(summary)}. No Forget reaches it, so it is recorded as an outside copy.</Text>
        {omissions.map((sentence) => (
          <Text key={sentence} fw={600}>
            {sentence}
          </Text>
        ))}
        {summary.leftOut.length > 0 && (
          <DataTable
            label="Left out"
            rows={summary.leftOut}
            height={240}
            empty="Nothing was left out."
            columns={[
              { title: "Kind", width: 110, cell: ({ kind }) => words(kind) },
              { title: "Id", cell: ({ id }) => <Name>{id}</Name> },
              { title: "Reason", width: 170, cell: ({ reason }) => words(reason) },
            ]}
          />
        )}
      </Stack>
    </Modal>
  );
}

/** Downloads the store's zip, and then says what it has and what it lacks. */
export function ArchiveButton(): ReactNode {
  const store = useStore();
  const [summary, setSummary] = useState<ArchiveSummary>();
  const archive = archiveDownload(retryingCall, store, () => new Sha256());
  async function* content(): AsyncGenerator<Uint8Array> {
    yield* archive;
    setSummary(archive.summary());
  }
  return (
    <>
      <DownloadButton file={`${store}.zip`} content={content}>
        Download archive
      </DownloadButton>
      {summary && <Report summary={summary} onClose={() => setSummary(undefined)} />}
    </>
  );
}
