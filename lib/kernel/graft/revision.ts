import type { Digest } from "../common/digest.ts";
import { invalid } from "../errors/errors.ts";
import { canonicalJson } from "./canonical.ts";
import { type DocumentForm, type Fields, parseDocument } from "./document.ts";
import { assertDigest, dedupeReferences, type Reference, referenceKey } from "./reference.ts";
import { assertText } from "./text.ts";

export const MAX_PAYLOAD_BYTES = 2 ** 31 - 1;

export interface Revision {
  readonly id: string;
  readonly payload: Digest;
  readonly size: number;
  readonly mediaType: string;
  readonly dependencies: Reference[];
}

/** All of a revision that ties it to other objects. */
export type RevisionLinks = Omit<Revision, "mediaType">;

type RevisionDocument = RevisionLinks & { readonly format: 1; readonly media_type: string };

function rebuild({ id, payload, size, media_type, dependencies }: Fields): RevisionDocument {
  assertText(id, "artifact id");
  assertDigest(payload, "payload");
  if (typeof size !== "number" || !Number.isInteger(size) || size < 0 || size > MAX_PAYLOAD_BYTES) {
    throw invalid("invalid_size", `The size of a payload must be a whole number from 0 to ${MAX_PAYLOAD_BYTES}.`);
  }
  assertText(media_type, "media type");
  return { format: 1, id, payload, size, media_type, dependencies: dedupeReferences(dependencies as Reference[]) };
}

const FORM: DocumentForm<RevisionDocument> = { name: "revision", code: "invalid_revision", lenient: true, rebuild };

/** The bytes whose digest names the revision. Dependencies are deduped and keep their order. */
export function encodeRevision({ id, payload, size, mediaType, dependencies }: Revision): Buffer {
  return canonicalJson(rebuild({ id, payload, size, media_type: mediaType, dependencies }));
}

/** Printable ASCII that Graft writes with no escape, and that neither starts nor ends with a space. */
const PLAIN_TEXT = String.raw`"(?! )[ !#-;=-[\]-~]{1,1024}(?<! )"`;
const HEX_DIGEST = '"[0-9a-f]{64}"';
const PLAIN_REFERENCE = String.raw`\{"id":${PLAIN_TEXT},"revision":${HEX_DIGEST}\}`;
/** The usual revision. Whatever matches is valid and canonical, unless it repeats a dependency. */
const PLAIN_REVISION = new RegExp(
  String.raw`^\{"format":1,"id":${PLAIN_TEXT},"payload":${HEX_DIGEST},"size":(?:0|[1-9]\d{0,8}),"media_type":${PLAIN_TEXT},` +
    String.raw`"dependencies":\[(?:${PLAIN_REFERENCE}(?:,${PLAIN_REFERENCE})*)?\]\}$`,
);
const LONGEST_PLAIN_BYTES = 4096;

/** Takes less than half the time of checking each field and encoding it again. Nothing means "not plain", not "invalid". */
function parsePlain(bytes: Uint8Array): RevisionDocument | undefined {
  if (bytes.length > LONGEST_PLAIN_BYTES || !Buffer.isBuffer(bytes)) return undefined;
  const text = bytes.toString("latin1");
  if (!PLAIN_REVISION.test(text)) return undefined;
  const document: RevisionDocument = JSON.parse(text);
  const { dependencies } = document;
  return dependencies.length < 2 || new Set(dependencies.map(referenceKey)).size === dependencies.length
    ? document
    : undefined;
}

/** Stored bytes need not be canonical, so copy them and never encode the result again. */
export function parseRevision(bytes: Uint8Array): Revision {
  const { id, payload, size, media_type, dependencies } = parsePlain(bytes) ?? parseDocument(bytes, FORM);
  return { id, payload, size, mediaType: media_type, dependencies };
}
