import { createHash } from "node:crypto";
import type { Digest } from "../common/digest.ts";
import type { Inferred } from "../common/inferred.ts";
import { invalid } from "../errors/errors.ts";
import { canonicalText } from "./canonical.ts";
import { type DocumentForm, type Fields, fieldsOf, parseDocument } from "./document.ts";
import { MANIFEST_FORMAT, type Manifest, manifestChunks } from "./manifest.ts";
import { assertDigest } from "./reference.ts";
import type * as schemas from "./schemas.ts";
import { assertText } from "./text.ts";

export const BUNDLE_FORMAT = "graft-artifact-backup/1";

/** Room for all that comes before the entries, with both labels at their longest and fully escaped. */
export const DESCRIPTOR_HEAD_BYTES = 8192;

/** Graft gives these no meaning. They are the caller's names for whose backup this is, and of when. */
export type BundleLabels = Inferred<typeof schemas.bundleLabels>;

/** The contents of `bundle.json`. */
export interface BundleDescriptor extends BundleLabels {
  readonly format: typeof BUNDLE_FORMAT;
  readonly manifest: Manifest;
}

export interface BundleReceipt extends BundleLabels {
  readonly format: typeof BUNDLE_FORMAT;
  /** The digest of `bundle.json`. */
  readonly id: Digest;
  readonly manifest: Digest;
}

interface DescriptorHead extends BundleLabels {
  readonly format: typeof BUNDLE_FORMAT;
  readonly manifest: Omit<Manifest, "objects">;
}

export function checkedLabels({ scope, generation }: Partial<Record<keyof BundleLabels, unknown>>): BundleLabels {
  assertText(scope, "scope");
  assertText(generation, "generation");
  return { scope, generation };
}

const HEAD: DocumentForm<DescriptorHead> = {
  name: "bundle",
  code: "invalid_bundle",
  lenient: false,
  rebuild(fields: Fields): DescriptorHead {
    const { id } = fieldsOf(fields.manifest, "manifest");
    assertDigest(id, "manifest id");
    return { format: BUNDLE_FORMAT, ...checkedLabels(fields), manifest: { format: MANIFEST_FORMAT, id } };
  },
};

/** Parses the start of `bundle.json`. Its entries are checked by digest, since they may not fit in one string. */
export function parseDescriptorHead(start: Buffer): DescriptorHead {
  const end = start.indexOf(',"objects":[');
  if (end < 0) throw invalid("invalid_bundle", "It is not the canonical descriptor of a Graft bundle.");
  return parseDocument(Buffer.concat([start.subarray(0, end), Buffer.from("}}")]), HEAD);
}

export function* descriptorChunks({ format, scope, generation, manifest }: BundleDescriptor): Generator<string> {
  yield `${canonicalText({ format, scope, generation }).slice(0, -1)},"manifest":`;
  yield* manifestChunks(manifest);
  yield "}";
}

export function receiptOf(descriptor: BundleDescriptor): BundleReceipt {
  const hash = createHash("sha256");
  for (const chunk of descriptorChunks(descriptor)) hash.update(chunk);
  const { format, scope, generation, manifest } = descriptor;
  return { format, id: hash.digest("hex"), scope, generation, manifest: manifest.id };
}

/** `given` comes from the caller, typically as parsed JSON. */
export function assertSameReceipt(given: unknown, computed: BundleReceipt): void {
  const fields = fieldsOf(given, "receipt");
  const names = Object.keys(computed) as (keyof BundleReceipt)[];
  if (canonicalText(Object.keys(fields)) !== canonicalText(names)) {
    throw invalid(
      "invalid_receipt",
      `A bundle's receipt must have exactly these fields, in order: ${names.join(", ")}.`,
    );
  }
  const differing = names.filter((name) => fields[name] !== computed[name]);
  if (differing.length > 0) {
    throw invalid("receipt_mismatch", `The receipt does not match bundle.json in: ${differing.join(", ")}.`);
  }
}
