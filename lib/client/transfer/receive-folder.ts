import type { WrittenCopy } from "../../features/transfer/export-pages.ts";
import type { Omitted } from "../../features/transfer/omissions.ts";
import { restarting } from "../../features/transfer/refusals.ts";
import { WIRE_FORMAT } from "../../features/transfer/wire.ts";
import { fillBundle } from "../../kernel/graft/bundle.ts";
import { type BundleReceipt, receiptOf } from "../../kernel/graft/bundle-descriptor.ts";
import { type GraftRecords, writeObjects } from "../../kernel/graft/folder-writer.ts";
import type { Manifest } from "../../kernel/graft/manifest.ts";
import { stageFolder } from "../../kernel/graft/staging.ts";
import type { Call } from "../transports/transport.ts";
import { forTidying, withLimits } from "../transports/wait-limits.ts";
import { receiveCopy, type StartedExport, type Watching } from "./receive-copy.ts";

// Writes an export or a bundle on the caller's machine.

export interface ExportOptions extends Watching {
  /** Leave out what is lost and all that needs it, in place of refusing. */
  readonly omitLost?: boolean;
}

export interface Exported {
  readonly store: string;
  readonly generation: number;
  /** The id of Graft's manifest of the store's objects. That of a bundle, in its receipt, also lists its save times. */
  readonly manifest: string;
  /** The id under which it is listed as an outside copy. */
  readonly copy: string;
  /** What `omitLost` left out, if anything. */
  readonly omitted?: Omitted;
}

export interface Bundled extends Exported {
  readonly receipt: BundleReceipt;
}

interface Export extends ExportOptions {
  readonly store: string;
  readonly kind: "export" | "bundle";
  readonly destination: string;
}

/** One attempt at an export or a bundle. `fill` writes the records into a new folder. */
async function receive<Filled extends { readonly manifest: Manifest }>(
  given: Call,
  { store, kind, destination, omitLost, onFolderProgress, signal }: Export,
  fill: (directory: string, records: GraftRecords, plan: StartedExport) => Promise<Filled>,
): Promise<[Exported, Filled]> {
  const call = withLimits(given, { signal });
  const watching = { onFolderProgress, signal: call.limits?.signal };
  let started: StartedExport | undefined;
  const build = async (directory: string): Promise<{ plan: StartedExport; written: WrittenCopy; filled: Filled }> => {
    // The export's own signal waits for this answer, which names the copy to abandon.
    const plan = await given("startExport", { store, kind, omitLost, format: WIRE_FORMAT });
    started = plan;
    const write = (records: GraftRecords): Promise<Filled> => fill(directory, records, plan);
    return { plan, ...(await receiveCopy(call, { store, kind, plan }, write, watching)) };
  };
  // If this fails too, the copy stays outstanding, which errs on the safe side.
  const discarded = async (): Promise<unknown> =>
    started && forTidying(call)("abandonExport", { store, copy: started.copy }).catch(() => {});
  const { plan, written, filled } = await stageFolder(
    destination,
    "absent or empty",
    build,
    (built) => call("closeExport", { store, ticket: built.plan.ticket, ...built.written }),
    discarded,
  );
  const { generation, copy, omitted } = plan;
  return [{ store, generation, manifest: written.manifest, copy, ...(omitted && { omitted }) }, filled];
}

export async function exportFolder(
  call: Call,
  store: string,
  destination: string,
  options: ExportOptions,
): Promise<Exported> {
  const fill = async (directory: string, records: GraftRecords): Promise<{ manifest: Manifest }> => ({
    manifest: await writeObjects(directory, records),
  });
  const [exported] = await restarting(() => receive(call, { ...options, store, kind: "export", destination }, fill));
  return exported;
}

export async function exportBundle(
  call: Call,
  store: string,
  destination: string,
  options: ExportOptions,
): Promise<Bundled> {
  const [exported, descriptor] = await restarting(() =>
    receive(call, { ...options, store, kind: "bundle", destination }, (directory, records, { generation }) =>
      fillBundle(directory, { scope: store, generation: String(generation) }, records),
    ),
  );
  return { ...exported, receipt: receiptOf(descriptor) };
}
