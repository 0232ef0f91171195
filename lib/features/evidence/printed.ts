import { at } from "../../kernel/common/collections.ts";
import { failed } from "../../kernel/errors/errors.ts";
import type { NamedSigner, PrintedEvidence, PrintedSigner, SealedPdfInput } from "../pdf/input.ts";
import type { EventParticulars } from "./formats.ts";
import { type DocumentRecord, type PersonalPart, requireCertificate, unfinished } from "./record.ts";
import { closingEventOf, type SignerFacts } from "./trail.ts";

const iso = (time: number): string => new Date(time).toISOString();

const printedSigner = ({ id, method, signedAt }: SignerFacts): PrintedSigner => ({
  id,
  method,
  signedAt: signedAt === undefined ? undefined : iso(signedAt),
});

function printedEvidence(record: DocumentRecord, publicUrl: string | undefined): PrintedEvidence {
  const { code, hash } = requireCertificate(record);
  const ending = closingEventOf({ events: record.trail });
  if (!ending) throw unfinished(record.id);
  return {
    documentId: record.id,
    outcome: ending.kind,
    finishedAt: iso(ending.at),
    verificationCode: code,
    verifyUrl: publicUrl && `${publicUrl.replace(/\/+$/, "")}/verify`,
    documentHash: record.documentHash,
    certificateHash: hash,
    trail: record.trail.map(({ sequence, kind, at, signer, method, detail, bodyHash }) => ({
      sequence,
      kind,
      at: iso(at),
      signerId: signer,
      method,
      detail,
      bodyHash: kind === "signed" ? bodyHash : undefined,
    })),
  };
}

/** A signature is the one given on signing. A photograph is the signer's latest, from whichever event. */
function namedSigners({ signers, trail }: DocumentRecord, personal: PersonalPart): NamedSigner[] {
  const decoded = (base64?: string): Buffer | undefined => (base64 ? Buffer.from(base64, "base64") : undefined);
  return signers.map((facts, index) => {
    const own = personal.particulars.filter(({ sequence }) => at(trail, sequence - 1).signer === facts.id);
    const signature: EventParticulars = own.find(({ sequence }) => at(trail, sequence - 1).kind === "signed") ?? {};
    return {
      ...at(personal.signers, index),
      ...printedSigner(facts),
      typedName: signature.typedName,
      signatureImage: decoded(signature.signatureImage),
      photograph: decoded(own.findLast(({ photograph }) => photograph)?.photograph),
    };
  });
}

/** What the PDF of this record shows. */
export function printed(record: DocumentRecord, publicUrl: string | undefined): SealedPdfInput {
  const { personal, redaction } = record;
  const evidence = printedEvidence(record, publicUrl);
  if (redaction) {
    return {
      ...evidence,
      form: "redacted",
      redactedAt: iso(redaction.redactedAt),
      reason: redaction.reason,
      originalCopyHash: record.sealedCopy?.hash,
      signers: record.signers.map(printedSigner),
    };
  }
  if (!personal) throw failed("damaged", `The personal part of ${record.id} is missing, with no redaction record.`);
  const { title, text } = personal;
  return { ...evidence, form: "full", title, text, signers: namedSigners(record, personal) };
}
