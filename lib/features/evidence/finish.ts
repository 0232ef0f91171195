import pMap from "p-map";
import { resumeOpenRequests } from "../../forget/control/resume.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { codeOf, conflict, failed, invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import { issueCertificate, splitCertificate } from "./certificate.ts";
import { checkImages, nextEvent } from "./events.ts";
import { EVIDENCE_FORMAT, type PersonalPiece } from "./formats.ts";
import { checked, type OutcomeInput, outcomeInput } from "./inputs.ts";
import { evidenceId, newId, personalId } from "./names.ts";
import { newCode, publish } from "./public-index.ts";
import { type DocumentRecord, getDocument, partyCertificate, trailClaims } from "./record.ts";
import type * as schemas from "./schemas.ts";
import { ensureCopy } from "./sealed-copy.ts";
import { fillSlot, jsonBytes, readJsonPiece, referenceTo, type Slot } from "./slots.ts";
import { type Appended, closingEventOf, loadTrail, requireRoot, signersOf } from "./trail.ts";

export interface Finished extends Inferred<typeof schemas.finishedDocument> {
  readonly document: DocumentRecord;
}

/** The last event, the certificate and its disclosures are one write, so no finished document lacks a certificate. */
async function certified(image: ImageReader, { trail, slot }: Appended): Promise<Slot> {
  const { ctx, head } = image;
  const { document } = trail;
  const root = await requireRoot(image, document);
  const content = (await readJsonPiece<PersonalPiece>(image, root.name))?.content;
  const claims = trailClaims(trail);
  if (!content || !claims) throw failed("damaged", `The record of document ${document} is incomplete.`);
  const code = newCode(ctx);
  const [certificate] = await Promise.all([
    issueCertificate(ctx, code, claims, content),
    publish(ctx, { code }, { store: head.store, document }),
  ]);
  const { jwt, disclosures } = splitCertificate(certificate);
  const pieces = [
    { id: evidenceId(document, "certificate"), payload: Buffer.from(jwt) },
    {
      id: personalId(document, "certificate"),
      payload: jsonBytes({ format: EVIDENCE_FORMAT, disclosures }),
      dependencies: [referenceTo(root)],
    },
  ];
  return { ids: slot.ids, pieces: [...slot.pieces, ...pieces] };
}

/** Closes a document's trail with its outcome. Giving the same outcome again changes nothing. */
export async function finishDocument(
  ctx: Context,
  store: string,
  document: string,
  input: OutcomeInput,
  by: string,
): Promise<Finished> {
  const { outcome, signer, detail, particulars } = checked(outcomeInput, input);
  if (outcome === "declined" && !signer) throw invalid("invalid_event", "Say which signer declined.");
  await checkImages(particulars);
  await fillSlot(ctx, store, async (image) => {
    const trail = await loadTrail(image, document);
    if (closingEventOf(trail)?.kind === outcome) return undefined;
    const facts = { id: newId(ctx, "evt"), kind: outcome, by, signer, detail };
    const appended = await nextEvent(image, trail, facts, particulars);
    const absent = signersOf(trail).find(({ signedAt }) => signedAt === undefined);
    if (outcome === "completed" && absent) {
      throw conflict("unsigned", `Document ${document} cannot be completed: ${absent.id} has not signed.`);
    }
    return certified(image, appended);
  });
  if (outcome === "completed") {
    // The outcome stands either way, and the first download makes a copy that is missing.
    await ensureCopy(ctx, store, document).catch((error) => ctx.log("sealing_failed", { store, code: codeOf(error) }));
  }
  const record = await getDocument(ctx, store, document);
  const parties = await pMap(record.personal ? record.signers : [], async ({ id }) => ({
    signer: id,
    certificate: await partyCertificate(record, id),
  }));
  // Last, so that the parties have their disclosures before an erasure that was waiting takes them.
  await resumeOpenRequests(ctx, store);
  return { document: record, parties };
}
