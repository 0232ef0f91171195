import { lstat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { sha256OfStream } from "../common/digest.ts";
import {
  assertSameReceipt,
  BUNDLE_FORMAT,
  type BundleDescriptor,
  type BundleLabels,
  type BundleReceipt,
  checkedLabels,
  DESCRIPTOR_HEAD_BYTES,
  descriptorChunks,
  parseDescriptorHead,
  receiptOf,
} from "./bundle-descriptor.ts";
import { type CertifiedFolder, type OpenedFolder, openFolder } from "./folder-reader.ts";
import type { SurveyOptions } from "./folder-survey.ts";
import { type GraftRecords, writeObjects } from "./folder-writer.ts";
import { DEFAULT_GRAFT_LIMITS, type GraftLimits } from "./limits.ts";
import { naming, refusal } from "./refusal.ts";
import { assertEntryType, SourceFolder } from "./source-folder.ts";

const DESCRIPTOR = "bundle.json";
const OBJECTS = "objects";
/** More than the longest entry of a manifest, which is a decision's. */
const ENTRY_BYTES = 320;

export interface BundleOptions extends SurveyOptions {
  /** The receipt that was kept apart from the bundle. Without it, a bundle is only shown to agree with itself. */
  readonly receipt?: unknown;
  readonly limits?: Partial<GraftLimits>;
}

export interface Bundle<Folder = CertifiedFolder> {
  readonly descriptor: BundleDescriptor;
  /** Computed from the bundle. */
  readonly receipt: BundleReceipt;
  readonly folder: Folder;
}

async function assertLayout(directory: string, source: SourceFolder): Promise<void> {
  const absent = new Set([DESCRIPTOR, OBJECTS]);
  for (const entry of source.entries()) {
    if (!absent.delete(entry.name)) {
      throw refusal("unknown_entry", entry.name, `A bundle holds only ${DESCRIPTOR} and ${OBJECTS}.`);
    }
    assertEntryType(entry, entry.name, entry.name === OBJECTS ? "directory" : "file");
  }
  for (const name of absent) throw refusal("invalid_bundle", name, "It is absent, so this folder is not a bundle.");
  assertEntryType(await lstat(resolve(directory)), directory, "directory");
}

/** Checks all but the payloads, which are checked as the folder's records are read. See `openFolder`. */
export async function openBundle(directory: string, options: BundleOptions = {}): Promise<Bundle<OpenedFolder>> {
  const { maxObjects } = { ...DEFAULT_GRAFT_LIMITS, ...options.limits };
  const source = new SourceFolder(directory);
  await assertLayout(directory, source);
  const start = source.read(DESCRIPTOR, (size) => {
    if (size <= DESCRIPTOR_HEAD_BYTES + maxObjects * ENTRY_BYTES) return Math.min(size, DESCRIPTOR_HEAD_BYTES);
    throw refusal("limit", DESCRIPTOR, `It is too large for the limit of ${maxObjects} objects in a store.`);
  });
  const { format, scope, generation, manifest } = naming(DESCRIPTOR, () => parseDescriptorHead(start));
  const id = await sha256OfStream(source.stream(DESCRIPTOR));
  const receipt: BundleReceipt = { format, id, scope, generation, manifest: manifest.id };
  if (options.receipt !== undefined) assertSameReceipt(options.receipt, receipt);

  const folder = await openFolder(join(directory, OBJECTS), options.limits, options);
  const descriptor: BundleDescriptor = { format, scope, generation, manifest: folder.manifest };
  if (descriptor.manifest.id !== manifest.id) {
    throw refusal("invalid_bundle", OBJECTS, `It does not hold exactly the objects of the manifest in ${DESCRIPTOR}.`);
  }
  if (receiptOf(descriptor).id !== id) {
    throw refusal("invalid_bundle", DESCRIPTOR, "Its entries are not the canonical list that its manifest id names.");
  }
  return { descriptor, receipt, folder };
}

/** Checks every byte of a bundle, and writes nothing. */
export async function verifyBundle(directory: string, options: BundleOptions = {}): Promise<Bundle> {
  const bundle = await openBundle(directory, { ...options, willCertify: true });
  return { ...bundle, folder: await bundle.folder.certify() };
}

/** Fills a new folder with a bundle, hashing and certifying as it goes. The caller makes it durable. */
export async function fillBundle(
  directory: string,
  labels: BundleLabels,
  records: GraftRecords,
): Promise<BundleDescriptor> {
  const { scope, generation } = checkedLabels(labels);
  const manifest = await writeObjects(join(directory, OBJECTS), records);
  const descriptor: BundleDescriptor = { format: BUNDLE_FORMAT, scope, generation, manifest };
  await writeFile(join(directory, DESCRIPTOR), descriptorChunks(descriptor));
  return descriptor;
}
