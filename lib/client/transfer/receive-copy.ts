import { pMapIterable } from "p-map";
import type { OutputOf } from "../../app/api/registry.ts";
import type { PageAddress, WrittenCopy } from "../../features/transfer/export-pages.ts";
import { SaveTimesWriter } from "../../features/transfer/save-times.ts";
import { decodeRecords } from "../../features/transfer/wire.ts";
import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import { gather } from "../../kernel/common/gather.ts";
import { hasCode } from "../../kernel/errors/errors.ts";
import { type OnFolderProgress, Walk } from "../../kernel/graft/folder-progress.ts";
import { buildManifest, type Manifest } from "../../kernel/graft/manifest.ts";
import { type GraftRecord, NO_BYTES } from "../../kernel/graft/record.ts";
import { getFromLink } from "../transports/links.ts";
import { redownloading } from "../transports/retrying.ts";
import type { Call } from "../transports/transport.ts";

// The client's half of an export, up to where the records meet a folder.

export interface Watching {
  readonly onFolderProgress?: OnFolderProgress;
  /** Stops the copy, and deletes what was written of it. */
  readonly signal?: AbortSignal;
}

export type StartedExport = OutputOf<"startExport">;

async function* payloadOf(call: Call, address: PageAddress & { record: number }): AsyncGenerator<Uint8Array> {
  try {
    const { link } = await call("linkExportPayload", address);
    yield* await (link ? getFromLink(call, link) : call("exportPayload", address));
  } catch (error) {
    // The payload may be damaged, or deleted by a replacement. In the second case, asking for its page throws
    // `interrupted`.
    const { record: _record, ...page } = address;
    if (!hasCode(error, "interrupted")) await gather(await call("exportPage", { ...page, offset: 0 }));
    throw error;
  }
}

async function* untilAborted(chunks: AsyncIterable<Uint8Array>, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) {
    signal?.throwIfAborted();
    yield chunk;
  }
}

async function* recordsOf(
  call: Call,
  store: string,
  plan: StartedExport,
  times: SaveTimesWriter | undefined,
  { onFolderProgress, signal }: Watching,
): AsyncGenerator<GraftRecord> {
  const fetchPage = async (page: string): Promise<[PageAddress, Buffer]> => {
    const address = { store, image: plan.image, page };
    const slices: Buffer[] = [];
    const nextSlice = async (): Promise<Buffer> =>
      gather(await call("exportPage", { ...address, offset: slices.length * plan.sliceBytes }));
    do slices.push(await redownloading(call.limits, nextSlice));
    while (slices.at(-1)?.length === plan.sliceBytes);
    return [address, Buffer.concat(slices)];
  };
  const walk = new Walk("records", plan.records, onFolderProgress);
  for await (const [address, bytes] of pMapIterable(plan.pages, fetchPage, { concurrency: 3 })) {
    for (const [record, { kind, document, payload: given, stamp }] of [...decodeRecords(bytes)].entries()) {
      signal?.throwIfAborted();
      const open = (): AsyncIterable<Uint8Array> => untilAborted(payloadOf(call, { ...address, record }), signal);
      const payload = typeof given === "number" ? { size: given, open } : given;
      const digest = kind === "content" ? document.toString() : sha256(document);
      if (stamp) times?.add(digest, stamp);
      yield { kind, digest, document: kind === "content" ? NO_BYTES : document, payload };
      if (walk.step()) await walk.rest();
    }
  }
}

/** Gives a planned copy's records to `write`, a bundle's save times last. `written` is what `closeExport` is to note. */
export async function receiveCopy<Filled extends { readonly manifest: Manifest }>(
  call: Call,
  { store, kind, plan }: { readonly store: string; readonly kind: "export" | "bundle"; readonly plan: StartedExport },
  write: (records: AsyncIterable<GraftRecord>) => Promise<Filled>,
  watching: Watching = {},
): Promise<{ written: WrittenCopy; filled: Filled }> {
  let times: Digest | undefined;
  async function* records(): AsyncGenerator<GraftRecord> {
    const writer = kind === "bundle" ? new SaveTimesWriter() : undefined;
    yield* recordsOf(call, store, plan, writer, watching);
    const last = writer?.finish();
    times = last?.digest;
    if (last) yield last;
  }
  const filled = await write(records());
  const { id, objects } = filled.manifest;
  if (kind === "export") return { written: { manifest: id }, filled };
  const own = buildManifest(objects.filter(({ key }) => key !== times));
  return { written: { manifest: own.id, bundle: { manifest: id, times } }, filled };
}
