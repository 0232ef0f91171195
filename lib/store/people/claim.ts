import { failed } from "../../kernel/errors/errors.ts";
import { revisionDraft } from "../../storage/catalog/drafts.ts";
import { decodeHead, encodeFrame } from "../../storage/image/frame.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { unaliasesOf } from "../../storage/journal/people.ts";
import { putRevisions } from "../access/put-revisions.ts";
import { nextSaveTime } from "../access/save-time.ts";
import { encodeSubject, type SubjectRecord } from "../person-records/record.ts";

/**
 * Reserves a new identifier for a record, and returns the record that won: the first conditional write decides, and
 * every racing writer then saves that record. A reservation is deleted with its image. By then its record is in the
 * next image, or was never acknowledged.
 */
export async function reserveIdentifier(
  image: ImageReader,
  wanted: SubjectRecord,
  lease: Lease,
): Promise<SubjectRecord> {
  const { site, handles } = image;
  const name = handles("id", wanted.id);
  // An unalias frees the identifier without a new image, so the key includes the number of unaliases.
  const { length: freed } = (await unaliasesOf(image.ctx, image.head)).of(name);
  const key = `${site.prefix}claims/${name}${freed > 0 ? `.${freed}` : ""}`;
  const outcome = await site.objects.put(key, encodeFrame(handles, wanted), { ifAbsent: true, signal: lease() });
  if (outcome === "written") return wanted;
  const bytes = await site.objects.get(key);
  if (!bytes) throw failed("busy", `Store ${image.head.store} was replaced meanwhile. Try again.`);
  return decodeHead<SubjectRecord>(handles, key, bytes);
}

/** Saves records that `reserveIdentifier` has returned, as one object. */
export async function saveReserved(image: ImageReader, records: readonly SubjectRecord[], lease: Lease): Promise<void> {
  if (records.length === 0) return;
  const { ctx, handles } = image;
  const drafts = records
    .map(encodeSubject)
    .map(({ revision, document, payload }) => revisionDraft(handles, revision, document, payload, nextSaveTime(ctx)));
  await putRevisions(image, drafts, lease);
}
