import { Button, type ButtonProps, Modal } from "@mantine/core";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { failed } from "../../lib/kernel/errors/errors.ts";
import { useSingleMutation } from "../api/queries.ts";
import { Failure } from "./states.tsx";

type Content = string | AsyncIterable<string | Uint8Array>;

/** A browser can move a blob out of the page's memory, and to disk, so a long download is handed over as it comes. */
const BLOB_BYTES = 16 * 2 ** 20;

async function blobsOf(content: Exclude<Content, string>): Promise<Blob[]> {
  const blobs: Blob[] = [];
  const chunks: BlobPart[] = [];
  let size = 0;
  for await (const chunk of content) {
    chunks.push(chunk as BlobPart);
    size += chunk.length;
    if (size < BLOB_BYTES) continue;
    blobs.push(new Blob(chunks.splice(0)));
    size = 0;
  }
  return [...blobs, new Blob(chunks)];
}

/** Nothing is offered before the content has ended, so a download that fails leaves no file. */
export async function save(name: string, content: Content): Promise<void> {
  const parts = typeof content === "string" ? [content] : await blobsOf(content);
  // With its own media type, stored content could be opened as a page of this origin.
  const file = new Blob(parts, { type: "application/octet-stream" });
  // A browser that ran out of room says so only when the blob is read.
  await file
    .slice(-1)
    .arrayBuffer()
    .catch((cause: unknown) => {
      throw failed("too_large", "This browser has no room for the file.", {
        cause,
        next: "Download it with the forgetgate command.",
      });
    });
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

interface DownloadProps extends ButtonProps {
  readonly file: string;
  readonly content: () => Promise<Content> | Content;
}

export function DownloadButton({ file, content, ...button }: DownloadProps): ReactNode {
  const download = useSingleMutation({ mutationFn: async () => save(file, await content()) });
  return (
    <>
      <Button
        variant="default"
        leftSection={<Download size={15} />}
        loading={download.isPending}
        onClick={() => download.mutate()}
        {...button}
      />
      <Modal opened={download.isError} onClose={download.reset} title="Nothing was downloaded">
        <Failure error={download.error} />
      </Modal>
    </>
  );
}
