import { openEnvelope, sealEnvelope } from "../../kernel/access/envelope.ts";
import { sha256 } from "../../kernel/common/digest.ts";
import { failed, hasCode } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { reading } from "../../store/access/access.ts";
import { type CopyFacts, copyFacts, EVIDENCE_FORMAT } from "./formats.ts";
import { evidenceId, personalId } from "./names.ts";
import { printed } from "./printed.ts";
import { publish } from "./public-index.ts";
import { type DocumentRecord, getDocument, readDocument } from "./record.ts";
import { fillSlot, findPiece, jsonBytes, readPiece } from "./slots.ts";

export interface Copy extends CopyFacts {
  readonly redacted: boolean;
  readonly pdf: Buffer;
}

/** The copy that a record serves now. The sealed one's bytes are personal, and the redacted one's are evidence. */
function currentCopy(record: DocumentRecord): { facts: CopyFacts | undefined; factsId: string; bytesId: string } {
  const { id, redaction, sealedCopy, redactedCopy } = record;
  return redaction
    ? { facts: redactedCopy, factsId: evidenceId(id, "redacted-copy"), bytesId: evidenceId(id, "redacted-copy.pdf") }
    : { facts: sealedCopy, factsId: evidenceId(id, "sealed-copy"), bytesId: personalId(id, "sealed-copy.pdf") };
}

/**
 * Builds a copy and keeps it, unless another came first. A sealed copy depends on the personal part: one that is
 * stored during a redaction goes with that part, and one that arrives afterwards is refused and dropped here.
 */
async function keepCopy(ctx: Context, store: string, record: DocumentRecord): Promise<void> {
  const { factsId, bytesId } = currentCopy(record);
  const input = printed(record, ctx.publicUrl);
  const pdf = await (await import("../pdf/render.ts")).renderSealedPdf(input);
  const madeAt = Math.floor(ctx.clock.now());
  const facts = copyFacts.parse({ format: EVIDENCE_FORMAT, hash: sha256(pdf), size: pdf.length, madeAt });
  const dependencies = record.personal && !record.redaction ? [record.personal.reference] : [];
  const pieces = [
    { id: factsId, payload: jsonBytes(facts) },
    { id: bytesId, payload: await sealEnvelope(ctx, record.id, pdf), dependencies },
  ];
  await publish(ctx, { fingerprint: facts.hash }, { store, document: record.id });
  try {
    await fillSlot(ctx, store, async (image) =>
      (await findPiece(image, factsId)) ? undefined : { ids: [factsId, bytesId], pieces },
    );
  } catch (error) {
    if (!hasCode(error, "forgotten")) throw error;
  }
}

export async function ensureCopy(ctx: Context, store: string, document: string): Promise<void> {
  const record = await getDocument(ctx, store, document);
  if (!currentCopy(record).facts) await keepCopy(ctx, store, record);
}

/**
 * A finished document's PDF. Only stored bytes are served, through the gate, and never those just built.
 * `check` sees the record that they belong to, and throws to refuse.
 */
export async function getCopy(
  ctx: Context,
  store: string,
  document: string,
  check: (record: DocumentRecord) => void = () => {},
): Promise<Copy> {
  // A document is redacted once, so at most two copies are built before one is found.
  for (let built = 0; built <= 2; built++) {
    const { record, copy } = await reading(ctx, store, async (image) => {
      const record = await readDocument(image, document);
      check(record);
      const { facts, bytesId } = currentCopy(record);
      if (!facts) return { record };
      const stored = await readPiece(image, bytesId);
      if (!stored) throw failed("damaged", `The PDF of document ${document} is missing, with no redaction record.`);
      const pdf = await openEnvelope(ctx, document, stored);
      return { record, copy: { ...facts, redacted: record.redaction !== undefined, pdf } };
    });
    if (copy) return copy;
    await keepCopy(ctx, store, record);
  }
  throw failed("busy", `The PDF of document ${document} could not be kept. Try again.`);
}
