import { receiveCopy } from "../../lib/client/transfer/receive-copy.ts";
import { type OpenedCopy, sendCopy, type Transfer } from "../../lib/client/transfer/send-copy.ts";
import type { Call } from "../../lib/client/transports/transport.ts";
import { WIRE_FORMAT } from "../../lib/features/transfer/wire.ts";
import { gather } from "../../lib/kernel/common/gather.ts";
import { Certifier, entriesOf } from "../../lib/kernel/graft/certifier.ts";
import type { OpenedFolder } from "../../lib/kernel/graft/folder-reader.ts";
import { objectOf } from "../../lib/kernel/graft/folder-writer.ts";
import { NO_LIMITS } from "../../lib/kernel/graft/limits.ts";
import { buildManifest } from "../../lib/kernel/graft/manifest.ts";
import type { GraftRecord } from "../../lib/kernel/graft/record.ts";

// Exports and bundles that never touch a disk. All but the folder is the client's own code.

async function memoryFolder(given: AsyncIterable<GraftRecord>): Promise<OpenedFolder> {
  const certifier = new Certifier(NO_LIMITS);
  const records: GraftRecord[] = [];
  for await (const record of given) {
    const payload = Buffer.isBuffer(record.payload) ? record.payload : await gather(record.payload.open());
    const object = objectOf(record);
    certifier.add(object);
    if (object.kind === "revisions")
      certifier.add({ kind: "content", key: object.document.payload, size: payload.length });
    records.push({ ...record, payload });
  }
  const inventory = certifier.finish();
  const folder: OpenedFolder = {
    inventory,
    manifest: buildManifest(entriesOf(inventory)),
    objectCount: inventory.objectCount,
    totalBytes: inventory.totalBytes,
    recordCount: records.length,
    async *records() {
      yield* records;
    },
    payload: ({ digest }) => records.find((record) => record.kind === "content" && record.digest === digest).payload,
    certify: async () => folder,
    checkPayloads: async () => {},
  };
  return folder;
}

/** A bundle's objects folder is the same copy with no `labels`. */
export async function takeCopy(call: Call, store: string, kind: "export" | "bundle", { omitLost = false } = {}) {
  const plan = await call("startExport", { store, kind, format: WIRE_FORMAT, ...(omitLost && { omitLost }) });
  const { written, filled: folder } = await receiveCopy(call, { store, kind, plan }, memoryFolder);
  await call("closeExport", { store, ticket: plan.ticket, ...written });
  const labels = kind === "bundle" ? { scope: store, generation: String(plan.generation) } : undefined;
  return { folder, labels, plan };
}

export const giveCopy = (transfer: Transfer, copy: OpenedCopy) => sendCopy(transfer, async () => copy);
