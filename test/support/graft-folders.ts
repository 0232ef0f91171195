import { fillBundle } from "../../lib/kernel/graft/bundle.ts";
import { type BundleLabels, type BundleReceipt, receiptOf } from "../../lib/kernel/graft/bundle-descriptor.ts";
import type { OnFolderProgress } from "../../lib/kernel/graft/folder-progress.ts";
import { type CertifiedFolder, openFolder } from "../../lib/kernel/graft/folder-reader.ts";
import { type GraftRecords, writeObjects } from "../../lib/kernel/graft/folder-writer.ts";
import type { GraftLimits } from "../../lib/kernel/graft/limits.ts";
import type { Manifest } from "../../lib/kernel/graft/manifest.ts";
import { stageFolder } from "../../lib/kernel/graft/staging.ts";

/** Checks every byte of a Graft store folder, and writes nothing in it. A refusal names the file and the cause. */
export async function certifyFolder(
  directory: string,
  limits: Partial<GraftLimits> = {},
  onProgress?: OnFolderProgress,
): Promise<CertifiedFolder> {
  return (await openFolder(directory, limits, { onProgress, willCertify: true })).certify();
}

/**
 * Writes records, in any order and with any repeats, as a Graft store folder. It appears whole and durable, or not
 * at all: records that throw, or that do not make a valid store, leave nothing.
 */
export function writeFolder(destination: string, records: GraftRecords): Promise<Manifest> {
  return stageFolder(destination, "absent or empty", (staging) => writeObjects(staging, records));
}

/** Writes a bundle at a path that does not exist. It appears verified and durable, or not at all. */
export function writeBundle(destination: string, labels: BundleLabels, records: GraftRecords): Promise<BundleReceipt> {
  return stageFolder(destination, "absent", (staging) => fillBundle(staging, labels, records)).then(receiptOf);
}
