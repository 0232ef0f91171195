import type {
  DocumentRecord,
  DocumentSummary,
  DocumentTrail,
  FinishedDocument,
  FoundDocument,
  MessageRecord,
} from "../../client/methods/documents.ts";
import type { Verdict } from "../../client/methods/verification.ts";
import { columns, timestamp } from "./format.ts";

type Redaction = DocumentSummary["redaction"];

const redacted = (redaction: Redaction): string =>
  redaction ? `redacted ${timestamp(redaction.redactedAt)} (${redaction.reason})` : "";

function facts(values: Record<string, string | undefined>): string[] {
  return columns(Object.entries(values).flatMap(([label, value]) => (value ? [[`${label}:`, value]] : [])));
}

export function documentRow(summary: DocumentSummary): string[] {
  const { id, state, createdAt, finishedAt, signers, signatures, exempt, redaction } = summary;
  const remark = redacted(redaction) || (exempt ? "exempt from the sweep" : "");
  return [id, state, timestamp(finishedAt ?? createdAt), `${signatures} of ${signers} signed`, remark];
}

export function foundRow(found: FoundDocument): string[] {
  const { personal, pending } = found;
  const names = personal?.signers.map(({ name }) => name).join(", ");
  const row = documentRow(found);
  return [...(pending ? row.with(-1, "redaction pending") : row), personal?.title ?? "", names ?? ""];
}

export function documentLines(record: DocumentTrail & Pick<DocumentRecord, "personal">): string[] {
  const { id, state, personal, certificate, signers, trail } = record;
  const signerRows = signers.map(({ id, signedAt }, index) => {
    const party = personal?.signers[index];
    const signed = signedAt === undefined ? "has not signed" : `signed ${timestamp(signedAt)}`;
    return [`  ${id}`, signed, party ? `${party.name} <${party.address}>` : record.redaction ? "(name removed)" : ""];
  });
  const eventRows = trail.map(({ sequence, at, kind, signer, method, detail }) => [
    `  ${sequence}`,
    timestamp(at),
    [kind, signer, method, detail].filter(Boolean).join("  "),
  ]);
  return [
    ...facts({
      Document: id,
      Title: personal?.title,
      State: [state, redacted(record.redaction)].filter(Boolean).join(", "),
      "Document hash": record.documentHash,
      "Verification code": certificate?.code,
      "Certificate hash": certificate?.hash,
      "Sealed PDF's hash": record.sealedCopy?.hash,
      "Redaction pending": record.pending?.map(({ request, status }) => `${request} (${status})`).join(", "),
      "Kept by": record.holds?.map(({ id }) => id).join(", "),
      "Redaction note": personal?.redactionNotes[0],
    }),
    ...["", "Signers:", ...columns(signerRows)],
    ...["", "Trail:", ...columns(eventRows)],
  ];
}

export function finishedLines({ document: { id, state, certificate }, parties }: FinishedDocument): string[] {
  return [
    `Document ${id} is ${state}. Its verification code is ${certificate?.code}.`,
    ...parties.flatMap(({ signer, certificate }) => ["", `The certificate for ${signer}:`, certificate]),
  ];
}

export function messageRow({ id, kind, channel, deliveredAt, redaction }: MessageRecord): string[] {
  const delivery = deliveredAt === undefined ? "not delivered" : `delivered ${timestamp(deliveredAt)}`;
  return [id, kind, channel, delivery, redacted(redaction)];
}

export function messageLines(message: MessageRecord): string[] {
  const { document, personal } = message;
  return [
    messageRow(message).join("  ").trimEnd(),
    ...facts({ Document: document, To: personal?.to, Title: personal?.title }),
    ...(personal ? ["", ...personal.body.split("\n")] : []),
  ];
}

type ReadonlyVerdict = { readonly [Field in keyof Verdict]: Readonly<Verdict[Field]> };

export function verdictLines(verdict: ReadonlyVerdict): string[] {
  const { summary, notes, certified, agrees, disagrees, removed, referral } = verdict;
  const details = facts({
    "Does not agree": disagrees.join("; "),
    Agrees: agrees.join("; "),
    Removed: removed.join(", "),
    Outcome: certified && `${certified.outcome} ${timestamp(certified.finishedAt)}`,
    Signed: certified && `by ${certified.signatures} of ${certified.signers}`,
    "Verification code": certified?.code,
    "Document hash": certified?.documentHash,
    "Certificate hash": certified?.certificateHash,
  });
  return [summary, ...notes, ...(details.length > 0 ? ["", ...details] : []), ...(referral ? ["", referral] : [])];
}
