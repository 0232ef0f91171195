import type { Bytes } from "../../app/api/definition/operation.ts";
import { failed } from "../../kernel/errors/errors.ts";
import type { PresignedLink } from "../../kernel/ports/object-store.ts";
import { byStatus, send } from "./http.ts";
import { retrying } from "./retrying.ts";
import type { Call } from "./transport.ts";

// Payloads that go straight to or from S3, under the limits of the call that gave the link.

export function getFromLink({ limits = {} }: Call, { url, headers }: PresignedLink): Promise<Bytes> {
  return retrying("always", limits, async () => {
    const answer = await send(url, { method: "GET", headers }, limits);
    if (answer.ok) return answer.bytes();
    await answer.discard();
    throw byStatus(answer, failed("download_failed", `The storage service answered ${answer.status}.`));
  });
}

/** A link takes only the bytes that were announced, so a repeat is harmless. */
export function putToLink({ limits = {} }: Call, link: PresignedLink, size: number, open: () => Bytes): Promise<void> {
  const headers = new Headers(link.headers);
  headers.set("content-length", String(size));
  return retrying("always", limits, async () => {
    const answer = await send(link.url, { method: "PUT", headers: Object.fromEntries(headers), body: open() }, limits);
    await answer.discard();
    if (answer.ok) return;
    throw byStatus(answer, failed("upload_failed", `The storage service answered ${answer.status} to the upload.`));
  });
}
